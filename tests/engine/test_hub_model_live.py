"""Apart from the other tests of models, which run at a priority at which live video times out."""

from support import QUERIES

from streamseek import Engine


def test_a_hub_model_searches_live(space, calm_clips):
    with Engine(model=space.id) as engine:
        for name in ("rabbit", "car"):
            engine.add_stream(name, calm_clips[name])
        engine.wait_for_streams()
        assert [engine.search(QUERIES[name])[0].stream for name in ("rabbit", "car")] == ["rabbit", "car"]
        assert engine.search("a person")[0].match
