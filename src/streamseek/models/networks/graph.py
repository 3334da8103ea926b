"""A small builder of ONNX graphs whose linear layers can be int8."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from streamseek.models.networks.int8 import quantize

Operand = str | np.ndarray
BLOCK_SIZE = 128


class Graph:
    """Collects nodes. Each method returns the name of the value that it computes.

    `activations` maps a linear layer's name to the mean and the peak of each input channel.
    Layers named there become int8 with weights up to `weight_limit`; the rest stay float.
    """

    def __init__(self, activations: Mapping[str, np.ndarray] | None = None, weight_limit: int = 127) -> None:
        self.linear_inputs: dict[str, str] = {}
        self._activations = activations or {}
        self._weight_limit = weight_limit
        self._nodes: list[onnx.NodeProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._constants: list[onnx.TensorProto] = []

    def input(self, name: str, shape: Sequence[int | str], dtype: type = np.float32) -> str:
        element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, element, shape))
        return name

    def op(self, kind: str, *operands: Operand, **attributes: Any) -> str:
        """Add one operator. A kind that starts with `ms.` is one of ONNX Runtime's fused operators."""
        names = [self._constant(operand) if isinstance(operand, np.ndarray) else operand for operand in operands]
        output = f"v{len(self._nodes)}"
        domain = "com.microsoft" if kind.startswith("ms.") else None
        self._nodes.append(helper.make_node(kind.removeprefix("ms."), names, [output], domain=domain, **attributes))
        return output

    def linear(self, name: str, value: str, weight: np.ndarray, bias: np.ndarray) -> str:
        """`value @ weight.T + bias`, with the weight laid out as PyTorch stores it."""
        self.linear_inputs[name] = value
        if name not in self._activations:
            return self.op("Add", self.op("MatMul", value, weight.T), bias)
        mean, peak = self._activations[name].astype(np.float32)
        layer = quantize(weight.T, bias, mean, peak, self._weight_limit)
        evened = self.op("Mul", value, layer.input_gain)
        result = self.op("ms.DynamicQuantizeMatMul", evened, layer.weight, layer.scale, "", layer.bias)
        if len(layer.outliers):
            spikes = self.op("Gather", value, layer.outliers, axis=-1)
            result = self.op("Add", result, self.op("MatMul", spikes, weight.T[layer.outliers]))
        return result

    def model(self, *outputs: str) -> onnx.ModelProto:
        results = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, "streamseek", self._inputs, results, self._constants)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)

    def _constant(self, array: np.ndarray) -> str:
        name = f"c{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(array, order="C"), name))
        return name


class BlockwiseGraph(Graph):
    """Rounds weights and inputs to int8 in short blocks, which confines outliers and so needs no statistics."""

    def linear(self, name: str, value: str, weight: np.ndarray, bias: np.ndarray) -> str:
        blocks = weight.reshape(len(weight), -1, BLOCK_SIZE)
        scales = np.abs(blocks).max(axis=2, keepdims=True) / np.float32(127) + np.float32(1e-12)
        rounded = (np.rint(blocks / scales) + 128).astype(np.uint8)
        shape = {"N": weight.shape[0], "K": weight.shape[1], "bits": 8, "block_size": BLOCK_SIZE}
        return self.op("ms.MatMulNBits", value, rounded, scales.ravel(), "", "", bias, accuracy_level=4, **shape)


class EvenGraph(Graph):
    """Every linear layer is int8, for a model whose inputs have no channels that stand far out."""

    def linear(self, name: str, value: str, weight: np.ndarray, bias: np.ndarray) -> str:
        scale = np.abs(weight).max(axis=1) / np.float32(self._weight_limit) + np.float32(1e-12)
        return self.op("ms.DynamicQuantizeMatMul", value, np.rint(weight.T / scale).astype(np.int8), scale, "", bias)
