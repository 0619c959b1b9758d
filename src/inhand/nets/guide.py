"""A head on the frozen backbone that finds what is in each grip, and then the rest of it."""

from torch import Tensor, nn
from torch.nn import functional

from inhand.nets.logits import Logit
from inhand.nets.pathway import Mixer, coordinates


class Spread(nn.Module):
    """Picks a few places, and tells every cell how much it looks like each of them."""

    def __init__(self, width: int, places: int = 4) -> None:
        super().__init__()
        self.pick = nn.Conv2d(width, places, 1)
        self.alike = nn.Conv2d(places, width, 1)
        self.share = nn.Linear(places * width, width)

    def forward(self, hidden: Tensor, looks: Tensor) -> Tensor:
        attention = self.pick(hidden).flatten(2).softmax(dim=2)
        picked = functional.normalize(attention @ looks.flatten(2).mT, dim=2)
        likeness = (picked @ looks.flatten(2)).unflatten(2, hidden.shape[2:])
        summary = self.share((attention @ hidden.flatten(2).mT).flatten(1))
        return hidden + self.alike(4 * likeness) + 0.2 * summary[:, :, None, None]


class Guide(nn.Module):
    """Features (N, C, H, W) to `Logit`s (N, logits, 2H, 2W)."""

    def __init__(self, channels: int, width: int = 96) -> None:
        super().__init__()
        self.look = nn.Sequential(nn.Dropout2d(0.15), nn.Conv2d(channels, 2 * width, 1))
        self.place = nn.Conv2d(2, width, 1)
        self.mix = nn.ModuleList(
            nn.Sequential(*(Mixer(width, dilation) for dilation in dilations))
            for dilations in ((1, 2, 4), (2, 1), (1,))
        )
        self.spread = nn.ModuleList(Spread(width) for _ in self.mix[1:])
        self.predict = nn.Sequential(nn.Conv2d(width, 4 * len(Logit), 1), nn.PixelShuffle(2))

    def forward(self, features: Tensor) -> Tensor:
        hidden, looks = self.look(features).chunk(2, dim=1)
        looks = functional.normalize(looks, dim=1)
        hidden = self.mix[0](hidden + self.place(coordinates(hidden)))
        for spread, mix in zip(self.spread, self.mix[1:], strict=True):
            hidden = mix(spread(hidden, looks))
        return self.predict(hidden)
