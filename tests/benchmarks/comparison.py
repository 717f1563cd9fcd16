"""Who meets whom, and the tables of ratios."""

import itertools
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tests.benchmarks.engines import OURS, PEERS_AT, TUNED, Entrant
from tests.benchmarks.networks import CLASSIFIERS, STACK, HubNetwork, Network
from tests.benchmarks.workers import Measurement
from tests.support.python.markdown import print_table

LADDER = ["fp32", "fx16", "int8", "w4a6", "w2a2", "binary"]
LADDER_NOISE = 1.03


@dataclass(frozen=True)
class Heat:
    """One network at one thread count: everything in it was timed in turns."""

    network: Network
    threads: int
    results: dict[Entrant, Measurement]

    def ours(self, precision: str) -> Measurement | None:
        return self.results.get(Entrant(OURS, precision))

    def fastest_peer(self, precision: str) -> Measurement | None:
        peers = [self.results.get(Entrant(peer, precision)) for peer in PEERS_AT[precision]]
        return min(filter(None, peers), key=lambda peer: peer.median_ms, default=None)

    def ratio(self, precision: str, peer_precision: str) -> float | None:
        ours, peer = self.ours(precision), self.fastest_peer(peer_precision)
        return peer.median_ms / ours.median_ms if ours and peer else None


def opponent(network: Network, precision: str, has_bf16: bool) -> str:
    """The peers' precision that ours is compared with."""
    if precision == TUNED and isinstance(network, HubNetwork):
        precision = network.accurate_peer_precision
    if precision == "bf16" and has_bf16:
        return "bf16"
    return "fp32" if precision.startswith(("fp", "bf", "fx")) else "int8"


def entrants(network: Network, precisions: Sequence[str], has_bf16: bool) -> list[Entrant]:
    if network == STACK:
        precisions = ["fp32", "int8", "binary"]
    ours = [precision for precision in precisions if precision != TUNED or isinstance(network, HubNetwork)]
    theirs = {opponent(network, precision, has_bf16) for precision in ours}
    peers = [Entrant(peer, precision) for precision in PEERS_AT if precision in theirs for peer in PEERS_AT[precision]]
    return [Entrant(OURS, precision) for precision in ours] + peers


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}"


def _by_threads(heats: Iterable[Heat]) -> list[list[Heat]]:
    ordered = sorted(heats, key=lambda heat: heat.threads)
    return [list(group) for _, group in itertools.groupby(ordered, key=lambda heat: heat.threads)]


def _names(heats: Iterable[Heat]) -> list[str]:
    return [heat.network.name for heat in heats]


def print_times(heats: Sequence[Heat]) -> None:
    for group in _by_threads(heats):
        everyone = dict.fromkeys(entrant for heat in group for entrant in heat.results)
        rows = [
            [*entrant, *(_figure(heat.results[entrant].median_ms) if entrant in heat.results else "" for heat in group)]
            for entrant in everyone
        ]
        print_table(f"Median ms, threads: {group[0].threads}", ["Engine", "Precision", *_names(group)], rows)


def print_ratios(heats: Sequence[Heat], precisions: Sequence[str], has_bf16: bool) -> None:
    groups = _by_threads(heat for heat in heats if heat.network in CLASSIFIERS)
    rows = []
    for precision, group in itertools.product(precisions, groups):
        against = [opponent(heat.network, precision, has_bf16) for heat in group]
        ratios = [heat.ratio(precision, theirs) for heat, theirs in zip(group, against, strict=True)]
        if any(ratios):
            mean = statistics.geometric_mean(filter(None, ratios))
            peers = "fastest accurate" if precision == TUNED else against[0]
            rows.append([precision, peers, group[0].threads, *map(_figure, ratios), f"**{mean:.2f}**"])
    if rows:
        titles = ["Ours", "Peer", "Threads", *_names(groups[0]), "Geometric mean"]
        print_table("The fastest peer's time ÷ ours", titles, rows)


def print_stack(heats: Sequence[Heat]) -> None:
    rows = [
        [heat.threads, *(_figure(heat.ratio("binary", theirs)) for theirs in ("int8", "fp32"))]
        for heat in heats
        if heat.network == STACK
    ]
    title = "The stack of 3×3 convolutions: the fastest peer's time ÷ ours at 1 bit"
    print_table(title, ["Threads", "Peer at int8", "Peer at fp32"], rows)


def print_ladder(heats: Sequence[Heat], precisions: Sequence[str]) -> None:
    rungs = [precision for precision in LADDER if precision in precisions]
    rows = []
    for heat in heats:
        if heat.network in CLASSIFIERS and len(rungs) > 1:
            times = [heat.results[Entrant(OURS, rung)].median_ms for rung in rungs]
            gains = [wider / narrower for wider, narrower in itertools.pairwise(times)]
            cells = [f"**{gain:.2f}**" if gain * LADDER_NOISE < 1 else f"{gain:.2f}" for gain in gains]
            rows.append([heat.network.name, heat.threads, *cells])
    steps = [f"{wider} → {narrower}" for wider, narrower in itertools.pairwise(rungs)]
    print_table("The ladder: what each step gains; bold where it loses over 3%", ["Network", "Threads", *steps], rows)


def print_memory(heats: Sequence[Heat]) -> None:
    rows = []
    for heat, precision in itertools.product(_by_threads(heats)[0], PEERS_AT):
        ours, peer = heat.ours(precision), heat.fastest_peer(precision)
        if ours and peer:
            least = min(heat.results[Entrant(name, precision)].peak_bytes for name in PEERS_AT[precision])
            megabytes = [round(size / 1e6) for size in (ours.peak_bytes, peer.peak_bytes, least)]
            rows.append([heat.network.name, precision, *megabytes, _figure(ours.opening_seconds)])
    titles = ["Network", "Precision", "Our MB", "Fastest peer's MB", "Smallest peer's MB", "Our seconds to open"]
    print_table("Peak memory, and the time from starting the process to the end of its first run", titles, rows)
