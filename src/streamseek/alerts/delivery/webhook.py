"""Alerts as HTTP POSTs."""

import functools
import ssl

import httpx

from streamseek.alerts.delivery.outbox import Delivery
from streamseek.alerts.delivery.refusals import failure_for
from streamseek.common.errors import Unavailable

TIMEOUT_SECONDS = 10


def post(url: str, delivery: Delivery) -> None:
    headers = {"Idempotency-Key": f"{delivery.message['id']}-{delivery.message['event']}"}
    try:
        # Streamed, so that a reply of any size is never read.
        with httpx.stream(
            "POST", url, json=delivery.message, headers=headers, timeout=TIMEOUT_SECONDS, verify=_tls()
        ) as reply:
            if not reply.is_success:
                raise failure_for(reply.status_code, "receiver")
    except httpx.TimeoutException:
        raise Unavailable(f"The receiver did not answer within {TIMEOUT_SECONDS} s.") from None
    except httpx.TransportError:
        raise Unavailable("The receiver cannot be reached. Check its host, port and any certificate.") from None


@functools.cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()
