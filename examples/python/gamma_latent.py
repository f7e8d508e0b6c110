"""Trains a small model with a gamma latent variable and dropout, on the CPU and on any GPU.

The noise of each step comes from a key, so it is identical on both. The weights still drift apart
in their last digits, since PyTorch's matrix products round differently on each device.
"""

import torch
import warpdice.torch as wt

STEPS = 60
BATCH = 256
FEATURES = 8


def train(device: str) -> tuple[list[torch.Tensor], list[float]]:
    """Returns each step's noise at fixed parameters, and each step's loss."""
    init_key, data_key, noise_key = wt.split(wt.key(42, device=device), 3)
    decoder = torch.nn.Linear(FEATURES, 1, bias=False, device=device)
    wt.normal_(init_key, decoder.weight, 0.0, 0.1)
    log_shape = torch.zeros(FEATURES, device=device, requires_grad=True)
    optimiser = torch.optim.Adam([log_shape, decoder.weight], lr=0.05)
    noises, losses = [], []
    for step in range(STEPS):
        latent_key, mask_key = wt.split(wt.fold_in(noise_key, step))
        target = wt.normal(wt.fold_in(data_key, step), 10.0, 0.5, size=(BATCH, 1))

        def hidden(shape: torch.Tensor) -> torch.Tensor:
            latent = wt.gamma(latent_key, shape, size=(BATCH, FEATURES))  # noqa: B023
            return wt.dropout(mask_key, latent, 0.1)  # noqa: B023

        loss = (decoder(hidden(log_shape.exp())) - target).square().mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        noises.append(hidden(torch.ones(FEATURES, device=device)).cpu())
        losses.append(loss.item())
    return noises, losses


def main() -> None:
    other = "cuda" if torch.cuda.is_available() else "cpu"
    runs = [train(device) for device in ("cpu", other)]
    for device, (_, losses) in zip(("cpu", other), runs, strict=True):
        print(f"{device}: the loss fell from {losses[0]:.3f} to {losses[-1]:.3f}")
        assert losses[-1] < losses[0] / 4
    assert all(map(torch.equal, runs[0][0], runs[1][0]))
    print(f"The noise of all {STEPS} steps is identical on cpu and {other}.")


if __name__ == "__main__":
    main()
