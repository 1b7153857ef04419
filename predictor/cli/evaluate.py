"""`predictor evaluate`."""

import math
from argparse import Namespace

from predictor.cli.console import count, printable, say
from predictor.files import prepare_outputs
from predictor.pan.evaluation import OUTPUT_FILES, Evaluation, evaluate
from predictor.pan.metrics import METRICS


def _print_table(evaluation: Evaluation) -> None:
    rows = evaluation.table()
    width = max(5, *(len(printable(name)) for name, _, _ in rows))
    print(f"{'set':<{width}}{'cases':>8}" + "".join(f"{metric:>9}" for metric in METRICS))
    for name, cases, values in rows:
        print(
            f"{printable(name):<{width}}{cases:>8}"
            + "".join(f"{'-':>9}" if math.isnan(value) else f"{value:>9.3f}" for value in values.values())
        )
    if (macro := evaluation.macro) is not None:
        print(f"{'macro':<{width}}{macro:>{8 + 9 * len(METRICS)}.3f}")
    print(evaluation.summary())


def run(arguments: Namespace) -> int:
    evaluation = evaluate(arguments.answers, arguments.truth)
    outputs = [*(arguments.output / name for name in OUTPUT_FILES), *filter(None, [arguments.html])]
    prepare_outputs(outputs, filter(None, [arguments.answers, arguments.truth, arguments.dataset]))
    evaluation.save(arguments.output)
    if arguments.html:
        from predictor.reports.evaluation_page import write_evaluation_page

        write_evaluation_page(arguments.html, evaluation, arguments.dataset)
    if evaluation.missing:
        say(f"warning: no answer for {count(evaluation.missing, 'case')}; each counts as 0.5")
    _print_table(evaluation)
    return 0
