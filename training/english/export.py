"""Writing a trained reader as the files that `EnglishReader` opens: int8 ONNX, and tables."""

import tempfile
import warnings
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from glos_core.language.english import reader
from glos_core.language.english.pieces import Pieces

from .losses import Objective
from .network import ReaderNetwork


class _OneSentence(nn.Module):
    """The network for one sentence, with its labels chosen. Its outputs are `reader.OUTPUTS`."""

    scales: Tensor

    def __init__(self, network: ReaderNetwork, scales: Tensor, root_label: int) -> None:
        super().__init__()
        self.network, self.root_label = network, root_label
        self.register_buffer("scales", scales)

    def forward(self, numbers: Tensor, cases: Tensor, first: Tensor, last: Tensor) -> tuple[Tensor, ...]:
        scores = self.network(numbers, cases, first, last)
        relations = self.network.relations(scores.as_dependent[:, :, None] + scores.as_head[:, None])
        relations = relations - 1e4 * (torch.arange(relations.shape[-1]) == self.root_label)
        # A sense's bias is its vector's last number. The vectors are stored as whole numbers, so their scales go here.
        contexts = torch.cat([scores.contexts, torch.ones_like(scores.contexts[..., :1])], -1) * self.scales
        labels = (scores.tags.argmax(-1), scores.forms.argmax(-1), scores.kinds.argmax(-1))
        return *labels, scores.arcs.log_softmax(-1), relations.argmax(-1), contexts


def export_reader(objective: Objective, piece_vocabulary: list[str], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with torch.no_grad():
        vectors, biases = objective.senses(torch.arange(len(objective.senses.definitions)))
    vectors = torch.cat([vectors, biases[:, None]], 1)
    scales = vectors.abs().amax(0) / 127
    np.save(folder / reader.SENSE_VECTORS, (vectors / scales).round().to(torch.int8).numpy())
    graph = _OneSentence(objective.network, scales, objective.labels.relations.index("root")).eval()
    _write_graph(graph, objective.word_pieces.of_sentence(["An", "example", "sentence"]), folder / reader.GRAPH)
    (folder / reader.PIECES).write_text("\n".join(piece_vocabulary) + "\n", encoding="utf-8")
    labels = {name: " ".join(labels) for name, labels in asdict(objective.labels).items()}
    _write_table(folder / reader.LABELS, "The labels of each output, in order.", labels)
    about_senses = "Each entry's first row in senses.npy, and its senses. From WordNet 3.0: see READER_CARD.md."
    _write_table(folder / reader.SENSES, about_senses, objective.inventory.entries)
    about_forms = "Irregular forms, with their entries. From WordNet 3.0: see READER_CARD.md."
    _write_table(folder / reader.IRREGULAR, about_forms, objective.inventory.irregular)


def _write_graph(graph: _OneSentence, example: Pieces, path: Path) -> None:
    """Trace it, fuse its layers, quantise it and fuse again, so that none of that is left to do when it is opened."""
    lengths = dict(zip(Pieces._fields, ("pieces", "pieces", "words", "words"), strict=True))
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"), torch.no_grad():
        traced, quantised = Path(folder, "traced.onnx"), Path(folder, "quantised.onnx")
        torch.onnx.export(
            graph,
            tuple(torch.from_numpy(column)[None] for column in example),
            traced,
            input_names=list(lengths),
            output_names=list(reader.OUTPUTS),
            dynamic_axes={name: {1: length} for name, length in lengths.items()},
            opset_version=17,
            dynamo=False,
        )
        _optimise(traced, traced, onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC)
        # Seven bits a weight: processors without VNNI overflow on eight, and would read otherwise than those with it.
        quantize_dynamic(
            traced,
            quantised,
            op_types_to_quantize=["MatMul", "Gather"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )
        _optimise(quantised, path, onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED)


def _optimise(source: Path, destination: Path, level: onnxruntime.GraphOptimizationLevel) -> None:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level, options.optimized_model_filepath = level, str(destination)
    onnxruntime.InferenceSession(source.read_bytes(), options, ["CPUExecutionProvider"])


def _write_table(path: Path, heading: str, table: Mapping[str, str]) -> None:
    lines = [f"# {heading}", *(f"{key} -> {text}" for key, text in table.items())]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
