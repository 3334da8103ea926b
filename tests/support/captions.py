"""H.264 with CEA-608 captions in it, as broadcasters send them."""

import av

ROLL_UP, CARRIAGE_RETURN = b"\x14\x25", b"\x14\x2d"
POP_ON, FLIP, LAST_ROW = b"\x14\x20", b"\x14\x2f", b"\x14\x70"
START_CODE = b"\0\0\0\1"
DELIMITER = START_CODE + b"\x09\xf0"


def rolling(*rows):
    """Each row is typed out, two letters a frame, below the one before."""
    return b"".join(ROLL_UP + CARRIAGE_RETURN + LAST_ROW + _even(row) for row in rows)


def popping(row, frames):
    """It is loaded unseen, and then shown all at once for so many frames."""
    return POP_ON + LAST_ROW + _even(row) + FLIP + bytes(2 * frames)


def add_captions(source, target, codes):
    """From one MPEG-TS file to another. Frames get two bytes each, in the order in which they show."""
    with av.open(source) as container:
        order = sorted(packet.pts for packet in container.demux(video=0) if packet.size)
    pairs = {pts: codes[2 * at : 2 * at + 2].ljust(2, b"\0") for at, pts in enumerate(order)}
    with av.open(source) as container, av.open(target, "w") as output:
        copies = [output.add_stream_from_template(stream, opaque=True) for stream in container.streams]
        for packet in (each for each in container.demux() if each.size):
            content = bytes(packet)
            if packet.stream.type == "video":
                content = DELIMITER + _message(pairs[packet.pts]) + content.removeprefix(DELIMITER)
            copy = av.Packet(content)
            copy.pts, copy.dts, copy.time_base = packet.pts, packet.dts, packet.time_base
            copy.is_keyframe = packet.is_keyframe
            copy.stream = copies[packet.stream_index]
            output.mux_one(copy)
    return target


def _even(row):
    return row.encode() + b"\0" * (len(row) % 2)


def _message(pair):
    with_parity = bytes(byte if byte.bit_count() % 2 else byte | 0x80 for byte in pair)
    payload = b"\xb5\x00\x31GA94\x03\xc1\xff\xfc" + with_parity + b"\xff"
    return START_CODE + bytes([6, 4, len(payload)]) + payload + b"\x80"
