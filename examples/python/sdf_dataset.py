"""Fits a small network to the signed distance of meshes, from samples made on the device."""

import argparse
from pathlib import Path

import torch

import trilume as tl


class SignedDistances(torch.utils.data.Dataset):  # type: ignore[misc]
    """Each item is a fresh batch of points round one model, and their signed distances.

    Scenes are built on first use, so on the CPU each worker of a DataLoader has its own. On a GPU,
    use no workers: sampling there is faster than training.
    """

    def __init__(self, paths: list[Path], *, batches: int, points: int, device: str) -> None:
        self.paths = paths
        self.batches = batches
        self.points = points
        self.device = device
        self.scenes: dict[int, tl.Scene] = {}

    def __len__(self) -> int:
        return self.batches

    def __getitem__(self, batch: int) -> tuple[int, torch.Tensor, torch.Tensor]:
        if batch >= self.batches:
            raise IndexError(batch)
        model = batch % len(self.paths)
        if model not in self.scenes:
            mesh = tl.load(self.paths[model], device=self.device)
            self.scenes[model] = tl.Scene(mesh.normalized())
        scene = self.scenes[model]
        near = scene.sample_near_surface(self.points * 3 // 4, sigma=0.02, seed=batch).point
        anywhere = scene.sample_box(
            self.points - len(near), box=[[-0.6] * 3, [0.6] * 3], seed=batch
        )
        points = torch.cat([torch.from_dlpack(near), torch.from_dlpack(anywhere)])
        return model, points, torch.from_dlpack(scene.distance(points, signed=True).distance)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--steps", type=int, default=300)
    arguments = parser.parse_args()

    device = tl.best_device() if torch.cuda.is_available() else "cpu"
    data = SignedDistances(arguments.models, batches=arguments.steps, points=2048, device=device)
    loader = torch.utils.data.DataLoader(
        data, batch_size=None, num_workers=1 if device == "cpu" else 0
    )

    torch.manual_seed(0)
    codes = torch.nn.Embedding(len(arguments.models), 8).to(device)
    layers = [torch.nn.Linear(3 + 8, 64), torch.nn.ReLU(), torch.nn.Linear(64, 64), torch.nn.ReLU()]
    network = torch.nn.Sequential(*layers, torch.nn.Linear(64, 1)).to(device)
    optimizer = torch.optim.Adam([*codes.parameters(), *network.parameters()], lr=3e-3)

    errors = []
    for model, points, distances in loader:
        code = codes.weight[model].expand(len(points), -1)
        error = (network(torch.cat([4 * points, code], dim=1))[:, 0] - distances).abs().mean()
        optimizer.zero_grad()
        error.backward()
        optimizer.step()
        errors.append(error.item())
    print(f"On {device}, the mean error went from {errors[0]:.4f} to {errors[-1]:.4f}")


if __name__ == "__main__":
    main()
