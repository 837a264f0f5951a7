"""Checkpoints, in the format of docs/formats.md."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pyvista as pv

from ._errors import FileError, unknown
from ._fields import Array, Box, Fields, Layout
from ._files import PathLike
from ._flow_state import recipes
from ._scenario import parse

NEWEST_VERSION = 1


class Checkpoint(Fields):
    """All that a checkpoint holds. Each part's checksum is tested when it is read.

    `names` are the stored fields, and those in SI units that follow from a flow's: "velocity", "pressure",
    "temperature", "average_velocity" and "average_pressure". Blocks that the run left out read as zero.
    """

    def __init__(self, file: PathLike) -> None:
        self.file = Path(file).absolute()
        with self._opened() as data:
            if "coppice_checkpoint" not in data.attrs:
                raise FileError(self.file, "this is an HDF5 file, but no checkpoint")
            if (version := data.attrs["coppice_checkpoint"]) > NEWEST_VERSION:
                raise FileError(self.file, f"the format version is {version}: use a newer coppice-tools")
            self.values: dict[str, Array] = {name: self._note(item) for name, item in data["values"].items()}
            """The small arrays."""
            self.scenario = parse(self._note(data["texts/scenario"]).tobytes().decode(), self.file)
            self.lists: list[str] = list(data.get("lists", []))
            """The names that `listed` takes."""
            stored = [name for name, group in data.get("cells", {}).items() if len(group["pieces"])]
            cells = self._note(data["domain"]).astype(int)
            forest = self._note(data["forest"]).astype(int) if "forest" in data else cells
        self.step = int(self.values["run.position"][0])
        self._block = forest[:3]
        self._splits = set(map(tuple, forest[3:].reshape(-1, 4).tolist()))
        self._recipes = recipes(stored, self.values)

        grid = self.values.get("run.grid", np.array([0, 0, 0, 1.0]))
        # In sparse coding, z is the place in a batch.
        planar = bool(cells[2] == 1) and "domain" in self.scenario
        coarse = Layout(grid[:3], np.full(3, grid[3]), Box(0, np.zeros(3, int), cells), planar)
        domain = coarse.on_level(coarse.domain, max((split[0] + 1 for split in self._splits), default=0))
        time = self.step * float(grid[4]) if len(grid) > 4 else None
        super().__init__([*self._recipes, *stored], time, Layout(coarse.origin, coarse.spacing, domain, planar))

    def listed(self, name: str) -> Array:
        """Values that only some cells have. A row is the cell's indices x, y and z, and then its values."""
        if name not in self.lists:
            raise unknown("list", name, self.lists)
        with self._opened() as data:
            values = data["lists"][name]["values"]
            return np.concatenate([values[:0], *(self._rows(values, piece) for piece in self._pieces(values))])

    def mesh(self) -> pv.ImageData | pv.MultiBlock:
        blocks: dict[tuple[int, ...], tuple[Box, dict[str, Array]]] = {}
        for name in self.names:
            for box, values in self._leaves(name, self._layout.domain):
                key = (box.level, *(box.first // self._block).tolist())
                block, arrays = blocks.setdefault(key, (self._block_at(key), {}))
                if name not in arrays:
                    arrays[name] = np.zeros((*block.shape, values.shape[-1]), values.dtype)
                arrays[name][box.within(block)] = values
        groups: list[list[pv.ImageData]] = [[] for _ in range(self.levels)]
        for block, arrays in blocks.values():
            groups[block.level].append(image := self._layout.image(block))
            for name, values in arrays.items():
                image.cell_data[name] = values.reshape(-1, values.shape[-1])
        if self.levels == 1:
            return groups[0][0]
        return pv.MultiBlock({f"level {level}": pv.MultiBlock(group) for level, group in enumerate(groups)})

    def _leaves(self, name: str, region: Box) -> Iterator[tuple[Box, Array]]:
        source, convert = self._recipes.get(name, (name, lambda values, _: values))
        with self._opened() as data:
            stored = data["cells"][source]["values"]
            # An empty box gives the type, also where no piece meets the region.
            nothing = np.zeros((0, 0, 0, stored.shape[1]), stored.dtype)
            if region is not self._layout.domain:
                empty = Box(0, np.zeros(3, int), np.zeros(3, int))
                yield empty, convert(nothing, empty)
            for piece in self._pieces(stored):
                box = Box(int(piece[0]), piece[1:4], piece[4:7] + 1)
                if box.overlap(self._layout.on_level(region, box.level)) and (parts := self._unsplit(box)):
                    values = convert(self._rows(stored, piece).reshape(*box.shape, -1), box)
                    yield from ((part, values[part.within(box)]) for part in parts)

    def _block_at(self, key: tuple[int, ...]) -> Box:
        first = np.array(key[1:]) * self._block
        domain = self._layout.on_level(self._layout.domain, key[0])
        return Box(key[0], first, np.minimum(first + self._block, domain.end))

    def _unsplit(self, box: Box) -> list[Box]:
        """The parts of a box that lie in leaves. A block that is split stays in the file, beneath its children."""
        places = product([box.level], *map(range, box.first // self._block, -(-box.end // self._block)))
        return [part for key in places if key not in self._splits and (part := box.overlap(self._block_at(key)))]

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        """Only for a moment, as a run may want to remove the file."""
        if not self.file.is_file():
            raise FileNotFoundError(f"{self.file} is missing, or no file")
        try:
            with h5py.File(self.file, "r") as data:
                yield data
        except (OSError, KeyError, RuntimeError) as error:
            raise FileError(self.file, f"this is no whole checkpoint: {error}") from error

    def _verified(self, values: Array, checksum: int, dataset: Any) -> Array:
        if zlib.crc32(values.data) != checksum:
            raise FileError(self.file, f"{dataset.name} is damaged: a checksum does not match")
        return values

    def _note(self, dataset: Any) -> Array:
        return self._verified(dataset[()].ravel(), dataset.attrs["crc32"], dataset)

    def _pieces(self, values: Any) -> list[Array]:
        table = values.parent["pieces"]
        return [self._verified(row[:10], row[10], table) for row in table[()]]

    def _rows(self, values: Any, piece: Array) -> Array:
        return self._verified(values[piece[7] : piece[7] + piece[8]], piece[9], values)
