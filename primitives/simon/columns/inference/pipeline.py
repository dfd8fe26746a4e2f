"""The stages of inference, in order: profile, parse, score, decide, verify, annotate."""

from __future__ import annotations

from typing import Callable, Sequence

import numpy as np
import pyarrow.compute as pc

from simon._utils.arrow import is_text_type
from simon.columns.inference.constraints import (
    LabelScores,
    apply_constraints,
    apply_statistical_test,
)
from simon.columns.inference.decision import Decision, decide_column, decide_overridden_column
from simon.columns.inference.declared import apply_declarations
from simon.columns.inference.evidence import ColumnEvidence, TableContext, collect_evidence
from simon.columns.inference.finalization import build_annotation
from simon.columns.inference.formats import needs_parsing
from simon.columns.inference.groups import apply_group_types
from simon.columns.inference.mismatches import count_mismatches, resolve_scheme
from simon.columns.inference.model import ColumnModel
from simon.columns.inference.overrides import Overrides, resolve_overrides
from simon.columns.inference.personal_data import create_scans
from simon.columns.inference.verification import CellVerifier, IssueLog
from simon.columns.labels.registry import LabelRegistry
from simon.columns.profiling.aggregation import Aggregator, run_aggregators
from simon.columns.profiling.batches import DistinctValueBatch, map_value_batches
from simon.columns.profiling.distinct import DistinctCounter, SpillableHashStore, count_distinct
from simon.columns.profiling.profiles import ColumnProfile, profile_columns
from simon.columns.profiling.statistics import compute_statistics
from simon.columns.profiling.value_counts import ValueCounts
from simon.columns.results import TableAnnotation
from simon.tables.table import BatchSource

_MAX_VERIFICATION_PASSES = 4
_MAX_BOUNDED_VALUE = 1000


def annotate_source(
    model: ColumnModel,
    source: BatchSource,
    use_names: bool = True,
    overrides: Overrides | None = None,
    *,
    threshold: float | None = None,
    statistical: bool = False,
) -> TableAnnotation:
    """Annotate every column of `source`.

    `threshold` replaces the model's threshold for each label. With `statistical`, the paper's
    count of distinct values decides `categorical` and `ordinal`, not the network.
    """
    (annotation,) = annotate_sources(
        model, [source], use_names, overrides, threshold=threshold, statistical=statistical
    )
    return annotation


def annotate_sources(
    model: ColumnModel,
    sources: Sequence[BatchSource],
    use_names: bool = True,
    overrides: Overrides | None = None,
    *,
    threshold: float | None = None,
    statistical: bool = False,
) -> list[TableAnnotation]:
    """`annotate_source` of each source. Their columns share batches, which small tables gain by."""
    thresholds = model.thresholds
    if threshold is not None:
        thresholds = np.where(np.isfinite(thresholds), max(threshold, 1e-6), np.inf)
    profiles: list[ColumnProfile] = []
    names: list[str] = []
    contexts: list[TableContext] = []
    table_spans = []
    for source in sources:
        found = profile_columns(source, sample_numbers=model.accepts_number_samples)
        table = source.empty_table
        table_spans.append(slice(len(profiles), len(profiles) + len(found)))
        profiles += found
        names += table.names if use_names else [""] * len(found)
        contexts += [TableContext(table.reading.get("separator"))] * len(found)

    def analyze_batch(batch: DistinctValueBatch, span: slice) -> tuple:
        statistics = compute_statistics(batch)
        columns = collect_evidence(batch, statistics, profiles[span], names[span], contexts[span])
        return span, statistics, columns, model.run_batch(batch, statistics, names[span])

    batches = map_value_batches(analyze_batch, [profile.counts for profile in profiles])
    scores = np.zeros((len(profiles), len(thresholds)))
    if batches:
        outputs = np.concatenate([rows for *_, rows in batches])
        for span in table_spans:
            scores[span] = model.score_table([outputs[span]])
    columns: list[ColumnEvidence] = []
    proposals: list[LabelScores] = []
    for span, statistics, batch_columns, _ in batches:
        for label, mask in apply_statistical_test(statistics).items() if statistical else ():
            scores[span, model.tree.index[label]] = mask
        proposals += apply_constraints(scores[span], statistics, thresholds, model.registry)
        columns += batch_columns
    return [
        _decide_table(model, source, columns[span], proposals[span], thresholds, overrides)
        for source, span in zip(sources, table_spans)
    ]


def _decide_table(
    model: ColumnModel,
    source: BatchSource,
    columns: Sequence[ColumnEvidence],
    proposals: Sequence[LabelScores],
    thresholds: np.ndarray,
    overrides: Overrides | None,
) -> TableAnnotation:
    table, registry = source.empty_table, model.registry
    overridden = resolve_overrides(overrides or {}, table, model.declared_registry.tree)
    profiles = [column.profile for column in columns]
    context = columns[0].table if columns else TableContext()
    context.columns += columns
    for index, (column, proposal) in enumerate(zip(context.columns, proposals)):
        _set_likely_parser(
            column, overridden.get(index, proposal.selected), model.declared_registry
        )
    thresholds_by_label = dict(zip(model.tree.labels, thresholds.tolist()))

    def decide(index: int) -> Decision:
        column = context.columns[index]
        if index in overridden:
            return decide_overridden_column(column, overridden[index], model.declared_registry)
        decision = decide_column(column, proposals[index], registry, thresholds_by_label)
        if model.declarations:
            return apply_declarations(decision, proposals[index].scores, model.declared_registry)
        return decision

    decisions = apply_group_types(list(map(decide, range(len(profiles)))), registry)
    store = SpillableHashStore()
    counters = [
        DistinctCounter(profile.column_index, store)
        for profile, column in zip(profiles, context.columns)
        if column.summary.is_sampled
        and not (profile.distinct_count or profile.has_duplicates or _has_nulls(column))
    ]
    scans = create_scans(decisions, registry)
    pending_scans = [scan for scan in scans if not scan.is_done]
    logs = verify_decisions(source, decisions, decide, [*counters, *pending_scans])
    contents = {scan.column_index: scan.counts for scan in scans}
    distinct_counts = count_distinct(source, counters)
    context.columns.clear()  # Each refers to the context, and a cycle would delay freeing them.
    annotations = tuple(
        build_annotation(
            name,
            decision,
            logs.get(index),
            distinct_counts.get(index, decision.column.profile.distinct_count),
            contents.get(index, {}),
            registry,
        )
        for index, (name, decision) in enumerate(zip(table.names, decisions))
    )
    row_count = max((profile.row_count for profile in profiles), default=0)
    return TableAnnotation(annotations, row_count, table.source, table.reading)


def verify_decisions(
    source: BatchSource,
    decisions: list[Decision],
    decide: Callable[[int], Decision],
    others: Sequence[Aggregator] = (),
) -> dict[int, IssueLog]:
    """Parse every row of the columns that may have issues, and return their logs by position.

    A sample can miss the one cell that matters, such as `007` among integers. Such cells join the
    evidence, and `decisions` is updated if `decide` then gives another format. `others` share the
    first pass.
    """
    logs: dict[int, IssueLog] = {}
    pending = list(range(len(decisions)))
    for remaining_passes in reversed(range(_MAX_VERIFICATION_PASSES)):
        verifiers = {at: found for at in pending if (found := _build_verifier(decisions[at]))}
        run_aggregators(source, [*verifiers.values(), *others])
        pending, others = [], ()
        for position, verifier in verifiers.items():
            logs[position], old = verifier.log, decisions[position]
            if remaining_passes and _add_counterexamples(old.column, verifier.log):
                new = decisions[position] = decide(position)
                if (new.match.format, new.checked_spec) != (old.match.format, old.checked_spec):
                    pending.append(position)
                    del logs[position]
        if not pending:
            break
    return logs


def _set_likely_parser(
    column: ColumnEvidence, labels: Sequence[str], registry: LabelRegistry
) -> None:
    if labels:
        spec = registry[labels[0]]
        column.parser = spec.parser
        column.is_bounded = bool(spec.value_range and spec.value_range[1] < _MAX_BOUNDED_VALUE)


def _has_nulls(column: ColumnEvidence) -> bool:
    return any(count > 1 or not marker.strip() for marker, count in column.raw_markers)


def _build_verifier(decision: Decision) -> CellVerifier | None:
    """None where the distinct values already show that no cell has an issue."""
    column, match, spec = decision.column, decision.match, decision.checked_spec
    profile, is_sampled = column.profile, column.summary.is_sampled
    if profile.original_type is not None and not match.format.is_fixed:
        return None
    may_be_invalid = not is_text_type(match.format.dtype) and (is_sampled or match.invalid_rows)
    may_be_invalid = may_be_invalid or bool(match.format.declarations)
    if not needs_parsing(profile.dtype, match.format):
        may_be_invalid = False
    if spec and spec.schemes:
        spec = resolve_scheme(column, spec)
    is_open_range = spec and is_sampled and not (spec.value_range and column.is_typed)
    if spec and not (is_open_range or count_mismatches(column, spec, match)):
        spec = None
    if not (may_be_invalid or spec):
        return None
    return CellVerifier(profile.column_index, match.format, spec, keep_examples=is_sampled)


def _add_counterexamples(column: ColumnEvidence, log: IssueLog) -> bool:
    """Add the logged values that the evidence lacks, and return whether there were any."""
    is_added = False
    for rows in log.entries.values():
        values, counts = rows.examples[:2]
        is_new = (
            ~np.asarray(pc.is_in(values, column.value_counts.raw_values)) if len(values) else None
        )
        if is_new is not None and is_new.any():
            column.add_counterexamples(ValueCounts(values.filter(is_new), counts[is_new]))
            is_added = True
    return is_added
