"""Results of the paired-comparison, rating and detection blocks."""

from dataclasses import dataclass, replace
from itertools import combinations

import pandas as pd
from typing_extensions import override

from ...configs.blocks.judgments import DetectionBlock, JudgmentBlock, PairsBlock, RatingsBlock
from ...configs.study import Study
from ...core.errors import UserError
from ...core.words import counted
from ...stimuli.still.judged import block_things
from ..comparison import compare, holm
from ..judgment.comparative import comparative_scale
from ..judgment.functional import functional_measurement
from ..judgment.probit import Scale
from ..judgment.thresholds import ogive_threshold
from ..measures.judged import judged_kinds, judged_measures
from ..measures.measure import MeasureKind
from ..report.parts import Figure, Note, Part, Section, Summary, Table, p_value
from ..scores.primary import has_verdict
from ..study.person import Person
from ..study.rows import CommonRows, Rows
from .claims import preference_finding, reliable
from .protocol import BlockAnalysis

_LATE_MS = 10


@dataclass(frozen=True)
class JudgmentRows(Rows):
    judgments: pd.DataFrame


class JudgmentsAnalysis(BlockAnalysis[JudgmentBlock, JudgmentRows]):
    @override
    def measure(self, person: Person, attention: pd.DataFrame) -> JudgmentRows | None:
        rows = person.session[f"block_{self.block.kind}"]
        if rows.empty:
            return None
        # A trial that was interrupted after its answer has been answered again.
        usable = person.trials("answers", self.block)["trial"]
        rows = rows.loc[rows["trial"].isin(usable)].drop_duplicates("trial", keep="last")
        if isinstance(self.block, RatingsBlock):
            # On a scale from 0 to 10, the place is not the number that was chosen.
            labels = dict(zip(person.answers["trial"], person.answers["label"], strict=True))
            rows = rows.assign(label=rows["trial"].map(labels))
        return JudgmentRows(rows.drop(columns="time_s").reset_index(drop=True)) if len(rows) else None

    @override
    def kinds(self) -> list[MeasureKind]:
        return judged_kinds(self.block)

    @override
    def measures(self, person: Person, rows: JudgmentRows) -> pd.DataFrame:
        return judged_measures(self.block, rows.judgments)

    @override
    def summarise(self, rows: JudgmentRows, common: CommonRows) -> Summary:
        block, judgments = self.block, rows.judgments
        if isinstance(block, PairsBlock):
            summary = _pairs(block, judgments)
            if not has_verdict(self.study.config, "share_won"):
                summary.findings.append(pairs_finding(block, judgments))
        elif isinstance(block, RatingsBlock):
            summary = _ratings(self.study, block, judgments)
        else:
            summary = _detection(block, judgments)
        counts = judgments.groupby("participant").size()
        asked = f"In the block '{block.name}', {counted(len(counts), 'participant')} answered "
        asked += f"“{block.question}” a median of {counted(round(counts.median()), 'time')}."
        tables = {f"block_{block.kind}": judgments}
        for name, table in summary.tables.items():
            tables[name] = table.assign(block=block.name)[["block", *table.columns]]
        return replace(summary, tables=tables, methods=[asked, *summary.methods])

    @override
    def of_nobody(self) -> Summary:
        from ..report.scales import without_result

        return without_result(_title(self.block), "Nobody has completed a trial of this block.")


def _title(block: JudgmentBlock) -> str:
    kind = {"pairs": "Paired comparisons", "ratings": "Ratings", "detection": "Detection"}[block.kind]
    return f"{kind}: {block.name}"


def pairs_finding(block: PairsBlock, rows: pd.DataFrame) -> str:
    """From each person's shares of pairs won, which an unbeaten item has too."""
    shown = rows.melt(["participant", "chosen"], ["left", "right"], "side", "item")
    tests = compare(shown.assign(won=shown["item"] == shown["chosen"]), "won", "item")
    finding = preference_finding(
        tests,
        {},
        "items",
        lambda share: f"{100 * min(share, 1):.0f}",
        "a lead of {} points in the share of pairs won",
    )
    return f"Paired comparisons '{block.name}': {finding}"


def _pairs(block: PairsBlock, rows: pd.DataFrame) -> Summary:
    from ..report.scales import scale_parts, without_result

    left = (rows["chosen"] == rows["left"]).astype(int)
    pairs = rows[["participant"]].assign(a=rows["left"], b=rows["right"], wins_a=left, wins_b=1 - left)
    shown = pd.concat([rows["left"], rows["right"]]).value_counts()
    wins = rows["chosen"].value_counts().reindex(shown.index, fill_value=0)
    share = (wins / shown).sort_values(ascending=False)
    try:
        # The item chosen about half the time is the surest zero.
        fit = comparative_scale(pairs, reference=str((share - 0.5).abs().idxmin()))
    except UserError as error:
        summary = without_result(_title(block), error)
        counts = pd.DataFrame({"Item": share.index, "Share of its pairs won": share.to_numpy()})
        summary.sections[0].parts.append(Table("How often each item was chosen.", counts))
        return summary
    table = fit.table.assign(share_chosen=fit.table["item"].map(share))
    table = table.sort_values("scale", ascending=False, ignore_index=True)
    parts = scale_parts(fit, f"block_{block.name}", _title(block))
    parts.append(f"The left side was chosen in {left.mean():.0%} of {len(rows)} trials.")
    results = {"block_pair_scales": table, "block_pair_choices": fit.details}
    try:
        own = comparative_scale(pairs, "case3", reference=table["reference"].iloc[0])
    except UserError:
        pass  # too few items or choices, and Case V stands
    else:
        p = own.statistics["p_equal_sd"]
        if p < 0.01:
            parts += [Note(f"The items' spreads differ ({p_value(p)}), so Case III follows.")]
            parts += scale_parts(own, f"block_{block.name}_case3", f"{_title(block)}, Case III")
            results["block_pair_scales_case3"] = own.table
        else:
            parts.append(f"A spread for each item (Case III) does not fit clearly better ({p_value(p)}).")
    return Summary(
        results,
        [Section(_title(block), parts)],
        methods=[
            "Paired choices were scaled by Thurstone's Case V, by maximum likelihood with errors "
            "clustered by participant."
        ],
    )


def _ratings(study: Study, block: RatingsBlock, rows: pd.DataFrame) -> Summary:
    from ..report.scales import rating_scale_summary

    if block.factors:
        return _factorial_ratings(study, block, rows)
    summary = rating_scale_summary(rows, f"block_{block.name}", _title(block))
    if not summary.tables:
        return summary
    # Blocks share their tables, so the name may not be the block's.
    return replace(summary, tables={"block_rating_scales": summary.tables[f"block_{block.name}_scale"]})


def _factorial_ratings(study: Study, block: RatingsBlock, rows: pd.DataFrame) -> Summary:
    from ..report.scale_figures import factorial_plot
    from ..report.scales import intervals, without_result

    factors = list(block.factors)
    levels = {name: thing.levels for name, thing in block_things(study, block).items()}
    ratings = rows[["participant", "item", "value"]].join(
        pd.DataFrame(levels.values(), index=list(levels), columns=factors), on="item", how="inner"
    )
    ratings = ratings.sort_values("item", key=lambda items: items.map(list(levels).index), kind="stable")
    try:
        fit = functional_measurement(ratings, factors)
    except UserError as error:
        return without_result(_title(block), error)
    parts: list[Part] = [" ".join(fit.notes)]
    for number, two in enumerate(combinations(factors, 2), 1):
        across, curves = sorted(two, key=lambda factor: -len(block.factors[factor]))
        caption = f"Mean ratings (± SE) by {across} and {curves}. Adding is parallel; multiplying, a fan."
        parts.append(
            Figure(f"block_{block.name}_{number}", caption, factorial_plot(ratings, fit, across, curves))
        )
    values = fit.table[["factor", "level"]].rename(columns=str.capitalize)
    values["Scale value (95% interval)"] = intervals(fit.table, "scale")
    parts += [Table("Scale values.", values), _factor_tests(fit.details.dropna(subset="p"))]
    return Summary(
        {"block_factor_scales": fit.table, "block_factor_tests": fit.details},
        [Section(_title(block), parts)],
        rule_findings(block, fit),
        ["Factorial ratings were analysed by functional measurement, with Greenhouse-Geisser tests."],
    )


def _factor_tests(tests: pd.DataFrame) -> Table:
    shown = {
        "Factors": tests["factors"],
        "Test": tests["test"],
        "F": [f"F({df1:.1f}, {df2:.1f}) = {f:.2f}" for f, df1, df2 in tests[["f", "df1", "df2"]].to_numpy()],
        "Result": tests["p"].map(p_value),
    }
    caption = (
        "Adding predicts no interaction. Multiplying predicts a bilinear one, with no residual. These p "
        "values, and the rules above, are for each pair of factors by itself."
    )
    return Table(caption, pd.DataFrame(shown))


def rule_findings(block: RatingsBlock, fit: Scale) -> list[str]:
    """The pairs of factors whose curves depart from parallel, allowing for every test that could show it."""
    tests = fit.details[fit.details["test"].isin(["interaction", "bilinear"])]
    departing = set(reliable(tests.assign(p_holm=holm(tests["p"].to_numpy(float))))["factors"])
    notes = zip(fit.details["factors"].unique(), fit.notes[1:], strict=True)
    return [f"In the ratings '{block.name}', {note}" for factors, note in notes if factors in departing]


def _detection(block: DetectionBlock, rows: pd.DataFrame) -> Summary:
    from ..report.scale_figures import ogive_plot
    from ..report.scales import fit_sentence, intervals

    if block.varies == "duration_ms":
        unit, label, digits = "ms", "Duration (ms)", 0
        planned = rows["planned_ms"]
    else:
        unit, label, digits = "deg", "Size (degrees)", 2
        planned = rows["size_deg"]
    present = rows["present"].astype(bool)
    # A catch trial has the level 0.
    levels = rows[block.varies].where(present, 0)
    trials = rows[["participant"]].assign(level=levels, response=rows["seen"].astype(float))
    points = trials.groupby(planned.where(present, 0).to_numpy()).agg(
        level=("level", "mean"), trials=("level", "size"), observed=("response", "mean")
    )
    summary = Summary({"block_detection_rates": points.assign(unit=unit).reset_index(drop=True)})
    parts: list[Part] = []
    try:
        fit = ogive_threshold(trials, axis="log")
    except UserError as error:
        fit = None
        parts.append(Note(f"No threshold is given. {error}"))
    else:
        threshold, jnd = (intervals(fit.table, name, digits)[0] for name in ("threshold", "jnd"))
        shown = {
            f"Threshold, {unit}": threshold,
            f"Just noticeable difference, {unit}": jnd,
            "Weber fraction": intervals(fit.table, "weber_fraction")[0],
            "Guess rate": fit.table["guess"][0],
        }
        parts += [
            " ".join([*fit.notes, fit_sentence(fit.table.iloc[0])]).strip(),
            Table("For everyone's trials together, with 95% intervals.", pd.DataFrame([shown])),
        ]
        summary.tables["block_thresholds"] = fit.table.assign(unit=unit)
        summary.findings.append(
            f"In the detection block '{block.name}', ads were noticed half the time at {threshold} {unit}."
        )
        summary.methods.append(
            "Detection thresholds are the midpoint of a normal ogive over the log of the level, with the "
            "guess rate fitted from catch trials, durations as measured, and errors clustered by participant."
        )
    if present.any():
        ending = ", and Fechner's scale from the threshold up." if fit else "."
        caption = f"The share of ads noticed{ending}"
        parts.append(Figure(f"block_{block.name}", caption, ogive_plot(points, fit, label)))
    is_late = present & ((rows["duration_ms"] - rows["planned_ms"]).abs() > _LATE_MS)
    if is_late.any():
        note = f"{is_late.sum()} of {present.sum()} pictures missed their planned time by over {_LATE_MS} ms."
        parts.append(Note(note))
    summary.sections.append(Section(_title(block), parts))
    return summary
