"""Write the tiny graph with which `exact_weight_limit` tries a processor's int8 kernel.

python scripts/make_width_trial.py
"""

import numpy as np

from streamseek.models.networks.graph import Graph
from streamseek.models.networks.processor import FULL_LIMIT, TRIAL, TRIAL_SIDE

graph = Graph()
weight = np.full((TRIAL_SIDE, TRIAL_SIDE), FULL_LIMIT, np.int8)
scales = np.ones(TRIAL_SIDE, np.float32)
product = graph.op("ms.DynamicQuantizeMatMul", graph.input("ones", [TRIAL_SIDE, TRIAL_SIDE]), weight, scales)
TRIAL.write_bytes(graph.model(product).SerializeToString())
