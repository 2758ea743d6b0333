"""scikit-learn estimators, and the parameters and attributes that they share.

Each takes a DataFrame, an array or a sparse matrix, and an array's columns are called `x0`, `x1`
and so on. A signature or a consensus needs a number in every cell but its covariates'. The other
kinds also take categories and gaps. An estimator's signature shows which of these parameters it
has, and their defaults.

Parameters for every table
--------------------------
covariates : ordinary columns, such as age or sex, beside abundances or a signature's features.
    They count toward no sample's total, and keep a scale of their own.
unit : of an abundance table: "counts", "fraction", "percent" or, for any other scale,
    "abundance". None says that it is not one; "auto" tells from the values.
calibration : fit probabilities on the "train" scores, or by "cv" on held-out folds. "auto" takes
    folds when the samples are few for the number of candidate terms.
time_limit : seconds after which searches stop and keep their best. The rule can then depend on
    the machine's speed.
random_state : seeds the inner folds, randomized rounding and the members of a consensus
n_jobs : threads for large tables; by default every core, within `OMP_NUM_THREADS`. The rule does
    not depend on it.

Constraints
-----------
require : columns that must each have a term
exclude : columns that must have none
signs : `{"age": +1}` if higher values, or yes, may only count toward the positive class or raise
    the total; -1 for the opposite. The column need not be used.
at_most : groups of columns. `["a", "b"]` allows one term on them; `(2, ["a", "b", "c"])` two.
at_least : groups in the same forms, on which the rule must have one term, or so many

Parameters for two classes
--------------------------
positive : the class that the card speaks of; by default `classes_[1]`. It changes no prediction,
    except in a checklist on data with gaps, since a gap never ticks an item, and in a scorecard,
    whose bands may rise at both ends but not fall there.
class_weight : None, "balanced", or a dict from class to a weight from 1e-100 to 1e100. It moves
    the terms and the threshold; probabilities stay those of the samples as they are.
min_sensitivity, min_specificity : floors that the rule must reach on the training samples. Given
    one, the rule makes the other measure as high as it can. Finding no such rule is an error.
floor_confidence : such as 0.95. The floors must then hold for new samples with this confidence,
    which is shown on samples that are set aside from choosing the terms.

Parameters for the other outcomes
---------------------------------
kind : "scorecard" or "signature". "auto" follows any parameter that only one of them has. Else it
    is a signature for abundances and wide tables of numbers, and a scorecard for the rest.
max_columns : the most columns, or "auto" for the fewest that do about as well as any number
max_points : the most points for a line or term; by default 10 on a scorecard and 3 in a signature
max_bands : the most lines for a column's values on a scorecard; by default 5

Parameters for a signature or a consensus
-----------------------------------------
scale : "log", "raw", "presence" or "standard". "auto" takes logs of abundances and skewed
    intensities, and standardises negative values and mixed units.
proportions : divide each sample by its total first. "auto" does so for read counts.
pseudocount : added before taking logs, after any division by totals. "auto" is half the detection
    limit.
balanced : as many terms for as against. Each then has 1 point, whatever `max_points`, so that on
    logs the score is a log-ratio.
clades : terms may be sums over the clades in the columns' lineages. True warns if there are none,
    and "auto" does not. A table with negative values has none.
min_prevalence : the share of training samples in which a term must be present. Rarer taxa still
    count in totals and clades, and those that a constraint names stay.
min_depth : training samples with fewer reads are left out; new ones are still scored. Without it,
    a warning names samples with under 1,000 reads and under a tenth of the median.

Parameters for a scorecard, point score or checklist
----------------------------------------------------
cuts : your own cuts for some columns, such as `{"age": [50, ">= 65"]}`. A bare number splits into
    `<=` and `>`.
categorical : columns whose numbers are codes for categories
risk_threshold : predict the positive class from the lowest total with at least this risk, or as
    near to that as floors allow
risk_groups : a number of groups; the risks between them, such as `[0.02, 0.1]`; or each group's
    name with its lowest risk and any action: `{"low": 0, "high": (0.1, "Admit")}`
n_alternatives : how many rules to learn on other sets of columns, up to 20

Arguments of fit
----------------
`fit(X, y, sample_weight=None, *, groups=None, cohorts=None, adjust=None)` learns `rule_`.

X, y : the samples and their outcomes, which pair by position
sample_weight : each at most 1e100. Whole weights count as repeated rows. Each of two classes must
    hold at least 1e-12 of the total.
groups : samples with the same value, such as a patient, stay together in the inner folds
cohorts, adjust : each sample's study or site, and its confounders, as values or as names of
    columns. The terms are chosen so that they gain nothing from following either.

Attributes after fitting
------------------------
rule_ : the `Rule`
max_terms_ : the limit on terms or columns that was used
classes_ : the classes, sorted. `predict_proba` and `decision_function` follow it.
risk_, lower_bound_, optimal_, margin_ : for two classes, the terms' training risk, a floor under
    that of any allowed rule, whether the two are proven to meet, and the hinge loss's margin
coef_, intercept_ : a signature or consensus for two classes, toward `classes_[1]`, on the rescaled
    columns. `coef_` is absent if a term is a sum of columns.
alternatives_ : the rules that `n_alternatives` asked for, the best first
"""
