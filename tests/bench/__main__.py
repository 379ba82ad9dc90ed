"""Measures dunemux beside its peers, and prints Markdown tables."""

import argparse
import statistics

from bench import (
    audience, cells, changes, files, gateway, local, machines, processes, records, scale, slow,
    views,
)
from bench.multiplexers import KINDS, Multiplexer

MEASURES = {**local.MEASURES, **scale.MEASURES, **views.MEASURES}
# Suites that choose their own peers: each is a function that returns {row: {column: figure}}.
SUITES = {
    "audience": audience.audience,
    "cells": cells.cells,
    "changes": changes.changes,
    "edge": slow.edge,
    "files": files.files,
    "gateway": gateway.gateway,
    "machines": machines.machines,
    "many_files": files.many_files,
    "records": records.records,
    "slow": slow.slow,
}


def print_row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def print_heading(columns):
    print()
    print_row("Measure", *columns)
    print_row(*["---"] * (1 + len(columns)))


def print_figures(name, figures):
    print_row(name, *("" if figure is None else f"{figure:.3g}" for figure in figures))


def compare(names, multiplexers, runs):
    print_heading([multiplexer.kind for multiplexer in multiplexers])
    for name in names:
        # Interleaved, so that noise hits all alike.
        rounds = [[MEASURES[name](mux) for mux in multiplexers] for _ in range(runs)]
        for unit in next(filter(None, rounds[0]), ()):
            medians = [
                samples[0] and statistics.median(sample[unit] for sample in samples)
                for samples in zip(*rounds)
            ]
            print_figures(f"{name}, {unit}", medians)


def run_suite(suite):
    table = suite()
    columns = list(dict.fromkeys(column for row in table.values() for column in row))
    print_heading(columns)
    for name, row in table.items():
        print_figures(name, [row.get(column) for column in columns])


def main():
    known = [*MEASURES, *SUITES]
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=", ".join(known))
    parser.add_argument(
        "--with", dest="peers", default=",".join(KINDS), metavar="KIND[=EXECUTABLE],...",
        help="default: those of %(default)s that are installed",
    )
    parser.add_argument("--runs", type=int, default=3, help="medians are printed")
    arguments = parser.parse_args()
    chosen = arguments.measures or known
    peers = arguments.peers.split(",")
    unknown = [name for name in chosen if name not in known]
    unknown += [peer for peer in peers if peer.partition("=")[0] not in KINDS]
    if unknown:
        parser.error(f"unknown: {', '.join(unknown)}")

    processes.adopt_orphans()
    multiplexers = list(filter(None, map(Multiplexer.named, peers)))
    if names := [name for name in chosen if name in MEASURES]:
        compare(names, multiplexers, arguments.runs)
    for name in chosen:
        if name in SUITES:
            run_suite(SUITES[name])


main()
