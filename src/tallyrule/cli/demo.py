"""`tallyrule demo`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from tallyrule.files import write_atomically


def demo(*, save_data: Annotated[Path | None, Parameter(metavar="FILE")] = None) -> None:
    """Learn a signature from scikit-learn's breast cancer data, and test it on held-out samples.

    Parameters
    ----------
    save_data
        Also write the data as CSV, to try the other commands on.
    """
    from sklearn.datasets import load_breast_cancer
    from sklearn.metrics import roc_auc_score
    from sklearn.model_selection import train_test_split

    from tallyrule import SignatureClassifier

    bunch = load_breast_cancer(as_frame=True)
    X, y = bunch.data, bunch.target_names[bunch.target]
    if save_data:
        table = X.assign(diagnosis=y).set_axis([f"S{row + 1:03}" for row in X.index])
        write_atomically(save_data, table.to_csv(index_label="sample", lineterminator="\n"))
    X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=0)
    print(f"Wisconsin breast cancer data: learning from {len(y_train)} of {len(y)} biopsies.\n")
    model = SignatureClassifier(max_terms=5, positive="malignant").fit(X_train, y_train)
    print(model.rule_)

    auc = roc_auc_score(y_test == "malignant", model.rule_.score(X_test))
    print(f"\nHeld-out result on the other {len(y_test)} samples:")
    print(f"  AUC {auc:.3f}, accuracy {model.score(X_test, y_test):.1%}\n\nNext, try:")
    if not save_data:
        print("  tallyrule demo --save-data biopsies.csv")
    print(f"  tallyrule fit {save_data or 'biopsies.csv'} --target diagnosis --kind checklist")
