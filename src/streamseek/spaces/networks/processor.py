"""How wide int8 weights may be on this processor."""

import numpy as np

from streamseek.spaces.networks.graph import Graph
from streamseek.spaces.runtime import Network

FULL_LIMIT, CLIPPED_LIMIT = 127, 64


def exact_weight_limit() -> int:
    """127, or 64 where the fast kernel adds pairs of products in 16 bits (x86 without VNNI) and would clip."""
    graph = Graph()
    weight = np.full((64, 64), 127, np.int8)
    product = graph.op("ms.DynamicQuantizeMatMul", graph.input("ones", [64, 64]), weight, np.ones(64, np.float32))
    (sums,) = Network(graph.model(product).SerializeToString()).run(ones=np.ones((64, 64), np.float32))
    return FULL_LIMIT if np.allclose(sums, 64 * 127, rtol=1e-3) else CLIPPED_LIMIT
