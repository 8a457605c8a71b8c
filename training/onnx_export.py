"""Exporting the networks as ONNX graphs, which name their weights and leave them in weights.safetensors.

python -m glos_training.onnx_export MODEL
"""

import io
import sys
import warnings
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from typing import NamedTuple

import onnx
import torch
from torch import Tensor, nn

from glos_core.files import replacing
from glos_core.model.checksums import write_checksums
from glos_core.model.config import PARTS, ModelConfig
from glos_core.model.folder import GRAPH_FILES, GRAPH_INPUTS, WEIGHTS, ModelInfo
from glos_core.model.track import PHASE_FEATURES
from glos_core.networks.glos import GLOS
from glos_core.networks.runtime import load_unverified_networks, save_networks

OPSET = 18


class Example(NamedTuple):
    """An input to trace a graph with, and the names of its leading axes whose lengths vary."""

    values: Tensor
    varying_axes: tuple[str, ...]


class _Call(nn.Module):
    """One of the networks' calls, as a module whose weights have their own names."""

    def __init__(self, networks: GLOS, call: Callable[..., Tensor]) -> None:
        super().__init__()
        for name, part in networks.named_children():
            self.add_module(name, part)
        self.call = call

    def forward(self, *inputs: Tensor) -> Tensor:
        return self.call(*inputs)


def save_with_graphs(folder: Path, networks: GLOS) -> None:
    """Write the weights, the graphs and their checksums."""
    save_networks(folder, networks)
    export_graphs(folder, deepcopy(networks).cpu().eval())


def export_graphs(folder: Path, networks: GLOS) -> None:
    """Write the graphs, and the checksums of them and of the weights that `folder` already holds."""
    calls: dict[str, Callable[..., Tensor]] = {
        "condition": networks.condition.forward,
        "step": networks.step,
        "decode": networks.codec.decode,
    }
    for name, examples in _examples(networks.config).items():
        inputs = dict(zip(GRAPH_INPUTS[name], examples, strict=True))
        with replacing(folder / GRAPH_FILES[name]) as draft:
            draft.write_bytes(_graph(_Call(networks, calls[name]).eval(), inputs))
    write_checksums(folder)


def _examples(config: ModelConfig) -> dict[str, list[Example]]:
    """Each graph's inputs, in the order of GRAPH_INPUTS."""
    batch, steps, digits = 3, 7, sum(config.part_digits)
    by_step, by_window = ("steps",), ("batch", "steps")
    return {
        "condition": [
            Example(torch.zeros(steps, 2, dtype=torch.long), by_step),
            Example(torch.zeros(steps, 2, dtype=torch.long), by_step),
            Example(torch.zeros(steps, 1), by_step),
            Example(torch.zeros(steps, PHASE_FEATURES), by_step),
            Example(torch.zeros(2, config.text_width), ("rows",)),
        ],
        "step": [
            Example(torch.zeros(batch, steps, digits, dtype=torch.long), by_window),
            Example(torch.zeros(batch, steps, config.width), by_window),
            Example(torch.ones(batch, steps, dtype=torch.bool), by_window),
            Example(torch.tensor([1, 0]), ()),
            Example(torch.zeros(batch, steps, len(PARTS) + digits), by_window),
        ],
        "decode": [Example(torch.zeros(1, steps, digits, dtype=torch.long), by_window)],
    }


def _graph(module: nn.Module, inputs: dict[str, Example]) -> bytes:
    """The module as a serialised graph, in which each weight is a reference to weights.safetensors."""
    traced = io.BytesIO()
    # The tracing exporter takes a second, where the newer one takes half a minute. As it is deprecated,
    # pyproject.toml sets an upper bound on PyTorch. It warns of every constant.
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            module,
            tuple(example.values for example in inputs.values()),
            traced,  # type: ignore[arg-type]
            dynamo=False,
            export_params=False,
            do_constant_folding=False,
            opset_version=OPSET,
            input_names=list(inputs),
            dynamic_axes={name: dict(enumerate(example.varying_axes)) for name, example in inputs.items()},
        )
    model, weights = onnx.load_from_string(traced.getvalue()), module.state_dict()
    for graph_input in list(model.graph.input):
        if graph_input.name in weights:
            model.graph.input.remove(graph_input)
    for name in sorted(weights.keys() & {name for node in model.graph.node for name in node.input}):
        placeholder = model.graph.initializer.add(name=name, dims=weights[name].shape, data_type=onnx.TensorProto.FLOAT)
        placeholder.data_location = onnx.TensorProto.EXTERNAL
        placeholder.external_data.add(key="location", value=WEIGHTS)
    _share_constants(model.graph)
    return bytes(model.SerializeToString())


def _share_constants(graph: onnx.GraphProto) -> None:
    """Merge the nodes that compute the same value. Tracing makes many such, and they slow a graph's loading."""
    first_outputs: dict[bytes, list[str]] = {}
    replacements: dict[str, str] = {}
    nodes = []
    for node in graph.node:
        node.input[:] = [replacements.get(name, name) for name in node.input]
        outputs = list(node.output)
        node.name = node.doc_string = ""
        node.output[:] = [""] * len(outputs)
        earlier = first_outputs.setdefault(node.SerializeToString(), outputs)
        node.output[:] = outputs
        if earlier is not outputs:
            replacements |= dict(zip(outputs, earlier, strict=True))
        elif node.op_type == "Constant":
            graph.initializer.append(node.attribute[0].t)
            graph.initializer[-1].name = outputs[0]
        else:
            nodes.append(deepcopy(node))
    del graph.node[:]
    graph.node.extend(nodes)


if __name__ == "__main__":
    model_folder = Path(sys.argv[1])
    export_graphs(model_folder, load_unverified_networks(model_folder, ModelInfo.load(model_folder)))
