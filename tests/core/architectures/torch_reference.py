"""Reference implementation of ResNet-18 in PyTorch."""

from tests.helpers.server import require_torch


def run_pytorch_resnet18(weights, photo):
    """Return the logits and the Grad-CAM map of the most probable class."""
    torch = require_torch()
    F = torch.nn.functional
    tensors = {name: torch.tensor(array) for name, array in weights.items()}

    def apply_conv_norm(x, conv, norm, stride=1):
        kernel = tensors[f"{conv}.weight"]
        x = F.conv2d(x, kernel, stride=stride, padding=kernel.shape[-1] // 2)
        return F.batch_norm(
            x, *(tensors[f"{norm}.{suffix}"] for suffix in ("running_mean", "running_var", "weight", "bias"))
        )

    x = (torch.tensor(photo) / 255 - torch.tensor([0.485, 0.456, 0.406])) / torch.tensor(
        [0.229, 0.224, 0.225]
    )
    x = F.max_pool2d(apply_conv_norm(x.permute(2, 0, 1)[None], "conv1", "bn1", 2).relu(), 3, 2, 1)
    for block_prefix in (f"layer{level}.{k}." for level in "1234" for k in "01"):
        stride = 2 if block_prefix + "downsample.0.weight" in tensors else 1
        y = apply_conv_norm(
            apply_conv_norm(x, block_prefix + "conv1", block_prefix + "bn1", stride).relu(),
            block_prefix + "conv2",
            block_prefix + "bn2",
        )
        x = (
            y
            + (
                apply_conv_norm(x, block_prefix + "downsample.0", block_prefix + "downsample.1", 2)
                if stride == 2
                else x
            )
        ).relu()
    logits = F.linear(x.requires_grad_().mean((2, 3)), tensors["fc.weight"], tensors["fc.bias"])[0]
    logits.max().backward()
    grad_cam = (x.grad.mean((2, 3), keepdim=True) * x).sum((0, 1)).relu()
    return logits.detach().numpy(), grad_cam.detach().numpy()
