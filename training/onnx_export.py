"""Exporting the networks as ONNX graphs, which name their weights and leave them in weights.safetensors.

python -m glos_training.onnx_export MODEL
"""

import io
import sys
import warnings
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from glos_core.files import replacing
from glos_core.model.checksums import write_checksums
from glos_core.model.config import PARTS
from glos_core.model.folder import WEIGHTS, ModelInfo
from glos_core.model.track import PHASE_FEATURES
from glos_core.networks.glos import GLOS
from glos_core.networks.runtime import load_networks, save_networks

OPSET = 18
Inputs = dict[str, tuple[Tensor, tuple[str, ...]]]  # an example, and the names of its leading axes that vary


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
    save_networks(folder, networks)
    export_graphs(folder, deepcopy(networks).cpu().eval())


def export_graphs(folder: Path, networks: GLOS) -> None:
    config, steps, batch = networks.config, ("steps",), ("batch", "steps")
    rows, tokens = torch.zeros(7, 2, dtype=torch.long), torch.zeros(3, 7, sum(config.part_digits), dtype=torch.long)
    condition: Inputs = {"knots": (rows, steps), "glosses": (rows.clone(), steps), "blend": (torch.zeros(7, 1), steps)}
    condition |= {
        "phase": (torch.zeros(7, PHASE_FEATURES), steps),
        "novel": (torch.zeros(2, config.text_width), ("rows",)),
    }
    step: Inputs = {"tokens": (tokens, batch), "condition": (torch.zeros(3, 7, config.width), batch)}
    step |= {"valid": (tokens[..., 0] == 0, batch), "times": (torch.tensor([1, 0]), ())}
    step["noise"] = (torch.zeros(3, 7, len(PARTS) + tokens.shape[2]), batch)
    calls: dict[str, tuple[Callable[..., Tensor], Inputs]] = {
        "condition": (networks.condition.forward, condition),
        "step": (networks.step, step),
    }
    calls["decode"] = (networks.codec.decode, {"tokens": (tokens[:1], batch)})
    for name, (call, inputs) in calls.items():
        with replacing(folder / f"{name}.onnx") as draft:
            draft.write_bytes(_graph(_Call(networks, call).eval(), inputs))
    write_checksums(folder)


def _graph(module: nn.Module, inputs: Inputs) -> bytes:
    traced = io.BytesIO()
    # The tracing exporter takes a second, where the newer one takes half a minute. It warns of every constant.
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            module,
            tuple(example for example, _ in inputs.values()),
            traced,  # type: ignore[arg-type]
            dynamo=False,
            export_params=False,
            do_constant_folding=False,
            opset_version=OPSET,
            input_names=list(inputs),
            dynamic_axes={name: dict(enumerate(axes)) for name, (_, axes) in inputs.items()},
        )
    model, weights = onnx.load_from_string(traced.getvalue()), module.state_dict()
    for given in [own for own in model.graph.input if own.name in weights]:
        model.graph.input.remove(given)
    for name in sorted(weights.keys() & {name for node in model.graph.node for name in node.input}):
        placeholder = model.graph.initializer.add(name=name, dims=weights[name].shape, data_type=onnx.TensorProto.FLOAT)
        placeholder.data_location = onnx.TensorProto.EXTERNAL
        placeholder.external_data.add(key="location", value=WEIGHTS)
    _share_constants(model.graph)
    return bytes(model.SerializeToString())


def _share_constants(graph: onnx.GraphProto) -> None:
    """Tracing repeats every constant and every size that it asks for. With each made once, a graph loads far sooner."""
    first: dict[bytes, list[str]] = {}
    same: dict[str, str] = {}
    nodes = []
    for node in graph.node:
        node.input[:] = [same.get(name, name) for name in node.input]
        outputs = list(node.output)
        node.name = node.doc_string = ""
        node.output[:] = [""] * len(outputs)
        earlier = first.setdefault(node.SerializeToString(), outputs)
        node.output[:] = outputs
        if earlier is not outputs:
            same |= dict(zip(outputs, earlier, strict=True))
        elif node.op_type == "Constant":
            graph.initializer.append(node.attribute[0].t)
            graph.initializer[-1].name = outputs[0]
        else:
            nodes.append(deepcopy(node))
    del graph.node[:]
    graph.node.extend(nodes)


if __name__ == "__main__":
    export_graphs(Path(sys.argv[1]), load_networks(Path(sys.argv[1]), ModelInfo.load(sys.argv[1])))
