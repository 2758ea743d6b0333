"""`evaluate`: check the request, learn the rule, hand out the folds, and gather the result."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from tallyrule.errors import (
    InputError,
    check_share,
    noting,
    silenced,
    warn,
)
from tallyrule.estimators.base import RuleEstimator
from tallyrule.evaluation.cohorts import cohort_table, transfer_table
from tallyrule.evaluation.external import on_external
from tallyrule.evaluation.fits import Shuffle, Transfer, folds_of
from tallyrule.evaluation.planning import (
    check_settings,
    checked_confounders,
    cohort_splitter,
    curve_sizes,
    fixed_seed,
    ordered_codes,
    splitter_for,
    usable_columns,
    warn_of_repeats,
)
from tallyrule.evaluation.profiles import profiles_of
from tallyrule.evaluation.result import Evaluation
from tallyrule.evaluation.splits import MANY_SAMPLES, is_informative
from tallyrule.evaluation.stability import stability, stand_ins
from tallyrule.evaluation.steps import fitted, seeded, taken_apart
from tallyrule.evaluation.study import (
    Study,
    learn,
    order_by_identifier,
    reordered,
    variant,
)
from tallyrule.evaluation.tabulation import Tabulation
from tallyrule.evaluation.targets import target_of
from tallyrule.evaluation.workers import Progress, run_all
from tallyrule.learning.data import seed_of
from tallyrule.rule.model import Rule
from tallyrule.rule.samples import as_frame, as_samples
from tallyrule.validation.cohort import rival_predictions
from tallyrule.validation.judges import judge_of
from tallyrule.validation.measured import Measured
from tallyrule.validation.participants import participants
from tallyrule.validation.performance import versions_of
from tallyrule.validation.screening import screened
from tallyrule.validation.subgroups import MAX_SUBGROUPS, subgroups_of


def evaluate(
    model: RuleEstimator | Pipeline,
    X: Any,
    y: Any,
    *,
    folds: int = 5,
    repeats: int | None = None,
    groups: Any = None,
    leave_one_group_out: bool = False,
    cohorts: Any = None,
    adjust: Any = None,
    screen: Any = None,
    test: tuple[Any, Any] | Callable[[Rule], tuple[Any, Any]] | None = None,
    compare: Any = None,
    by: Any = None,
    prevalence: float | None = None,
    permutations: int = 0,
    forest: bool = True,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    random_state: Any = 0,
    progress: Progress | None = None,
) -> Evaluation:
    """Learn a rule from all samples, and cross-validate the whole way of learning it.

    Parameters
    ----------
    model : any of tallyrule's estimators, or a Pipeline that ends in one. It is left as it is.
    X, y : the samples and their outcomes, as for `model.fit`
    folds : lowered, with a warning, if a class has fewer samples or groups. Each class needs 2.
    repeats : how often the folds are dealt anew, up to 1,000; by default 3, or 1 from 2,000
        samples on
    groups : samples with the same value, such as a patient, stay in one fold
    leave_one_group_out : make each group, such as a cohort, a fold of its own
    cohorts, adjust : as for `model.fit`. Each cohort is then left out in turn.
    screen : a DataFrame of other facts about the samples; any that predict the outcome are named
    test : an external cohort `(X, y)` for the final rule, or a function from that rule to one
    compare, by, prevalence : finished rules to compare with, subgroups, and a prevalence for the
        predictive values, as for `validate`
    permutations : how many times to cross-validate on shuffled labels for a p-value, up to 100,000
    forest : whether a random forest is among the baselines. Survival has none.
    n_jobs : processes; -1 is every core, and None is every core if the run is long enough to gain
    scheduler : the address of a Dask scheduler, to run there instead
    random_state : seeds the folds, shuffles and baselines
    progress : called with the number of tasks done and their total

    The result depends on neither `n_jobs` nor `scheduler`.
    """
    steps, model = taken_apart(model)
    by_cohort = cohorts is not None
    check_settings(
        folds, repeats, leave_one_group_out, by_cohort, permutations, forest, n_jobs, scheduler
    )
    check_share("prevalence", prevalence)
    seed = seed_of(random_state)
    model = variant(model, random_state=fixed_seed(model, seed), n_alternatives=0)
    steps = seeded(steps, seed)
    with noting() as notes:
        samples = as_samples(X)
        confounders = checked_confounders(model, samples, cohorts, adjust)
        if steps is not None and confounders and (frame := as_frame(X)) is not None:
            X = frame.drop(
                columns=list(confounders.names), errors="ignore"
            )  # no step may mix them in
        final_steps, columns = fitted(steps, X, y)
        # This fit checks the data and the settings, and compiles what the workers will load.
        final = variant(model)
        rule = learn(final, columns, y, groups, confounders)
        target, judge = target_of(final), judge_of(rule)
        judge.check_prevalence(prevalence)
        if groups is None:
            warn_of_repeats(samples.ids)
        order = order_by_identifier(samples.ids)
        as_given = target.truth(y)
        truth = as_given.take(order)
        codes, group_names = ordered_codes(groups, order)
        studies = confounders and confounders.cohort_codes
        suspects = screened(screen, samples.ids, as_given, groups, studies)
        confounders = confounders and confounders.take(order)
        masks = {}
        if confounders and (cohort_codes := confounders.cohort_codes) is not None:
            splitter = cohort_splitter(target, truth, cohort_codes)
            masks = {name: cohort_codes == j for j, name in enumerate(confounders.cohorts)}
        else:
            splitter = splitter_for(target, truth, codes, None if leave_one_group_out else folds)
        external = (
            None if test is None else on_external(rule, test, samples.ids, prevalence, final_steps)
        )
        rivals = rival_predictions(rule, compare, samples, as_given)[0]
        subgroups = subgroups_of(by, samples, order, rule)
        if leave_one_group_out and len(group_names) <= MAX_SUBGROUPS:
            named = {getattr(groups, "name", None) or "group": np.ravel(groups)}
            subgroups = subgroups_of(named, samples, order) | subgroups
        if confounders:
            subgroups = {(confounders.names[0], c): mask for c, mask in masks.items()} | subgroups
    repeats = repeats or (1 if splitter.n_folds is None or len(samples) >= MANY_SAMPLES else 3)
    given = as_samples(X)
    with silenced():
        form = target.form(model, as_samples(columns))
    types, covariates = usable_columns(form, given, confounders, steps is not None)
    study = Study(
        model=variant(model, n_jobs=1),
        samples=reordered(given, order, covariates),
        by_name=as_frame(X) is not None,
        truth=truth,
        target=target,
        types=types,
        covariates=covariates,
        splitter=splitter,
        sizes=curve_sizes(final, form.sizes, len(types) if steps is None else columns.shape[1]),
        forest=forest,
        seed=seed,
        group_codes=codes,
        confounders=confounders,
        steps=steps,
    )
    held_out = folds_of(study, repeats)
    if sum(is_informative(truth.take(fold.rows)) for fold in held_out) < 2:
        raise InputError(f"The groups are too few or too uneven to give folds with {target.needs}.")
    shuffles = [Shuffle(number) for number in range(permutations)]
    transfers = [Transfer(number) for number in range(len(masks))]
    results = iter(run_all([*held_out, *shuffles, *transfers], study, n_jobs, scheduler, progress))

    outcomes, by_chance, matrix = (
        [next(results) for _ in part] for part in (held_out, shuffles, transfers)
    )
    if unmet := sum(not outcome.met_floors for outcome in outcomes):
        notes.append(
            f"In {unmet} of {len(outcomes)} folds no rule met the floors. Those rules were "
            "learned without the floor on specificity or, failing that, without any."
        )
        warn(notes[-1])
    tables = Tabulation(study, held_out, outcomes, rule)
    terms = [outcome.terms for outcome in outcomes]
    shared = None if leave_one_group_out else codes
    horizons = getattr(rule.outcome, "horizons", ())
    rivals = {
        name: replace(rival.take(order).at(horizons), groups=shared)
        for name, rival in rivals.items()
    }
    overall = Measured(rule, tables.held_out, rivals, prevalence)
    read = rule.inputs.read(as_samples(columns)).samples
    sides = judge.sides(truth)
    return Evaluation(
        rule=rule,
        overall=overall,
        by_subgroup={name: overall.among(chosen) for name, chosen in subgroups.items()},
        participants=participants(rule, read, order, sides, subgroups),
        left_out=dict(samples.declared.left_out),
        folds=tables.by_fold(group_names if leave_one_group_out else [*masks] or None),
        predictions=tables.predictions(),
        baselines=tables.baselines(),
        stability=stability(rule, terms, target.has_sides),
        stand_ins=stand_ins(rule, terms, study),
        sizes=tables.sizes(),
        external=external,
        shuffled_aucs=np.nan_to_num(by_chance, nan=overall.suite.chance),
        cohorts=cohort_table(
            study, [*masks], [outcome.answers for outcome in outcomes if by_cohort]
        ),
        transfer=transfer_table([*masks], matrix),
        adjustment=tables.adjustment(),
        suspects=suspects,
        **profiles_of(rule, read.take(order) if rule.terms else samples, truth, masks),
        notes=tuple(notes),
        settings={
            "model": type(model).__name__,
            "parameters": {k: v for k, v in model.get_params().items() if k != "n_jobs"},
            "samples": len(samples),
            **judge.size(overall.counts),
            "features": len(types),
            "groups": None if groups is None else len(group_names),
            "folds": splitter.n_folds or len(masks or group_names),
            "cohorts": len(masks) or None,
            "adjust": list(confounders.adjusted) if confounders else [],
            "steps": [] if steps is None else [name for name, _ in steps.steps],
            "repeats": repeats,
            "leave_one_group_out": leave_one_group_out,
            "permutations": permutations,
            "forest": forest,
            "prevalence": prevalence,
            "random_state": random_state if isinstance(random_state, int | np.integer) else None,
        },
        versions=versions_of("scikit-learn", "numba", "highspy"),
    )
