"""Write the tables that the walk-throughs use. All values are invented, and describe no one."""

from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).parent
GENERA = {
    "Bacteroidetes": {
        "Bacteroides": "caccae dorei fragilis ovatus stercoris uniformis vulgatus",
        "Alistipes": "finegoldii putredinis shahii",
        "Parabacteroides": "distasonis merdae",
        "Prevotella": "copri",
    },
    "Firmicutes": {
        "Blautia": "obeum wexlerae",
        "Coprococcus": "catus comes",
        "Dorea": "formicigenerans longicatena",
        "Eubacterium": "eligens hallii rectale",
        "Faecalibacterium": "prausnitzii",
        "Roseburia": "hominis intestinalis",
        "Ruminococcus": "bromii gnavus torques",
        "Streptococcus": "parasanguinis salivarius",
        "Veillonella": "atypica parvula",
    },
    "Actinobacteria": {"Bifidobacterium": "adolescentis longum", "Collinsella": "aerofaciens"},
    "Proteobacteria": {"Escherichia": "coli", "Klebsiella": "pneumoniae"},
}
STAGES = ["mild", "moderate", "severe"]
SHIFTS = {"parvula": 1.3, "salivarius": 1.1, "coli": 0.9, "prausnitzii": -1.2, "rectale": -1.0}


def gut(rng, n=120):
    """A merged MetaPhlAn table, and a metadata sheet in another order."""
    lineages = [
        ("k__Bacteria", f"p__{phylum}", f"g__{genus}", f"s__{genus}_{epithet}")
        for phylum, genera in GENERA.items()
        for genus, epithets in genera.items()
        for epithet in epithets.split()
    ]
    case = rng.random(n) < 0.5
    shifts = np.array([SHIFTS.get(lineage[-1].split("_")[-1], 0) for lineage in lineages])
    logs = rng.normal(0, 1, (len(lineages), 1)) + np.outer(shifts, case)
    levels = np.exp(logs + rng.normal(0, 1.3, logs.shape))
    levels *= (rng.random(logs.shape) < 0.7) | (shifts != 0)[:, None]
    samples = [f"S{i:03}" for i in range(n)]
    species = pd.DataFrame(100 * levels / levels.sum(axis=0), columns=samples)
    ranks = [species.groupby(["|".join(each[:d]) for each in lineages]).sum() for d in range(1, 5)]
    table = pd.concat(ranks).round(3).rename_axis("clade_name")
    (HERE / "gut_profiles.txt").write_text("#simulated\n" + table.to_csv(sep="\t"))
    metadata = pd.DataFrame(
        {
            "sample_id": samples,
            "diagnosis": np.where(case, "case", "control"),
            "site": rng.choice(["north", "east", "south"], n),
        }
    )
    metadata.sample(frac=1, random_state=0).to_csv(HERE / "gut_metadata.csv", index=False)


def studies(rng, n=80):
    """Three studies' OTU counts, their taxonomy as QIIME 2 writes it, and one metadata sheet.

    Cases have more of any one Veillonella, and less Faecalibacterium and Roseburia. They also take
    antibiotics more often, which raise Escherichia and Klebsiella whatever the diagnosis.
    """
    taxa = [
        (phylum, genus)
        for phylum, genera in GENERA.items()
        for genus, epithets in genera.items()
        for _ in epithets.split()
    ]
    otus, genus = [f"Otu{j + 1:02}" for j in range(len(taxa))], np.array(taxa)[:, 1]
    lineages = [f"k__Bacteria; p__{phylum}; c__; o__; f__; g__{name}" for phylum, name in taxa]
    taxonomy = pd.DataFrame({"Feature ID": otus, "Taxon": lineages})
    taxonomy.to_csv(HERE / "taxonomy.tsv", sep="\t", index=False)
    usual, sheets = rng.normal(0, 0.7, len(taxa)), []
    for study, rate in {"north": 0.35, "east": 0.5, "south": 0.65}.items():
        case = rng.random(n) < rate
        drug = rng.random(n) < np.where(case, 0.65, 0.2)
        logs = usual + rng.normal(0, 0.3, len(taxa)) + rng.normal(0, 1.1, (n, len(taxa)))
        logs += 2.5 * np.outer(drug, np.isin(genus, ["Escherichia", "Klebsiella"]))
        logs -= 0.8 * np.outer(case, np.isin(genus, ["Faecalibacterium", "Roseburia"]))
        logs[case, rng.choice(np.flatnonzero(genus == "Veillonella"), case.sum())] += 1.8
        counts = [rng.multinomial(rng.integers(2000, 6000), x / x.sum()) for x in np.exp(logs)]
        samples = [f"{study[0].upper()}{i:02}" for i in range(n)]
        table = pd.DataFrame(counts, samples, otus).T.rename_axis("#OTU ID")
        table.to_csv(HERE / f"{study}.tsv", sep="\t")
        facts = {"sample_id": samples, "study": study, "age": rng.integers(30, 80, n)}
        facts["antibiotics"] = np.where(drug, "yes", "no")
        sheets.append(pd.DataFrame(facts | {"diagnosis": np.where(case, "case", "control")}))
    pd.concat(sheets).to_csv(HERE / "studies.csv", index=False)


def admissions(rng, n=600):
    table = pd.DataFrame(
        {
            "patient_id": [f"P{i:03}" for i in range(n)],
            "age": rng.integers(25, 95, n),
            "systolic_bp": rng.normal(125, 22, n).round().astype(int),
            "urea": rng.lognormal(1.8, 0.45, n).round(1),
            "albumin": rng.normal(37, 5, n).round(),
            "confused": rng.choice(["yes", "no"], n, p=[0.25, 0.75]),
            "mobility": rng.choice(["independent", "stick", "frame", "bedbound"], n),
            "ward": rng.choice(["A", "B", "C"], n),
        }
    )
    log_odds = (
        0.045 * (table.age - 65)
        - 0.035 * (table.systolic_bp - 125)
        + 1.8 * np.log(table.urea / 7)
        - 0.1 * (table.albumin - 37)
        + 1.6 * (table.confused == "yes")
        + 1.2 * table.mobility.isin(["frame", "bedbound"])
    )
    table["outcome"] = np.where(log_odds + rng.logistic(size=n) > 1.4, "readmitted", "home")
    table["albumin"] = table.albumin.mask(rng.random(n) < 0.08).astype("Int64")
    table.to_csv(HERE / "admissions.csv", index=False)


def pneumonia(rng, n=1500):
    """What CURB-65 asks for, and more. At the same findings, men are at the greater risk."""
    sbp = rng.normal(122, 24, n).clip(60)
    table = pd.DataFrame(
        {
            "patient_id": [f"P{i:04}" for i in range(n)],
            "sex": rng.choice(["female", "male"], n),
            "age": rng.normal(66, 15, n).clip(18, 100).astype(int),
            "confusion": rng.choice(["yes", "no"], n, p=[0.15, 0.85]),
            "urea": rng.lognormal(1.9, 0.45, n).round(1),
            "respiratory_rate": rng.normal(24, 6, n).clip(10).astype(int),
            "sbp": sbp.astype(int),
            "dbp": (0.58 * sbp + rng.normal(0, 8, n)).clip(30).astype(int),
            "saturation": (100 - rng.gamma(3, 2.3, n)).astype(int),
        }
    )
    log_odds = (
        0.045 * (table.age - 66)
        + 1.1 * (table.confusion == "yes")
        + 1.3 * np.log(table.urea / 7)
        + 0.07 * (table.respiratory_rate - 24)
        - 0.02 * (table.sbp - 122)
        - 0.17 * (table.saturation - 93)
        + 0.9 * (table.sex == "male")
    )
    table["outcome"] = np.where(log_odds + rng.logistic(size=n) > 3.1, "died", "survived")
    table.to_csv(HERE / "pneumonia.csv", index=False)


def tumours(rng, n, hazard):
    """Patients who are followed for up to ten years, at a centre with this hazard."""
    table = pd.DataFrame(
        {
            "patient_id": [f"T{hazard * 100:.0f}-{i:04}" for i in range(n)],
            "age": rng.normal(60, 12, n).clip(25, 95).round().astype(int),
            "size": rng.lognormal(3.1, 0.5, n).round().astype(int),
            "nodes": rng.negative_binomial(0.5, 0.2, n),
            "grade": rng.choice([1, 2, 3], n, p=[0.2, 0.45, 0.35]),
            "receptor": rng.choice(["positive", "negative"], n, p=[0.7, 0.3]),
            "side": rng.choice(["left", "right"], n),
        }
    )
    log_ratio = (
        0.04 * (table.age - 60).clip(0)
        + 0.6 * np.log(table["size"] / 22)
        + 0.6 * np.log1p(table.nodes)
        + 0.35 * (table.grade - 2)
        + 0.5 * (table.receptor == "negative")
    )
    death, end = rng.exponential(np.exp(1 - log_ratio) / hazard), rng.uniform(2, 10, n)
    return table.assign(years=np.minimum(death, end).round(2), death=1 * (death <= end))


def centres(rng):
    """The second centre's patients do worse, and it has other names for a column and a level."""
    tumours(rng, 1200, 0.06).to_csv(HERE / "tumours.csv", index=False)
    abroad = tumours(rng, 600, 0.1).rename(columns={"nodes": "positive_nodes"})
    abroad["receptor"] = abroad["receptor"].map({"positive": "ER+", "negative": "ER-"})
    abroad.to_csv(HERE / "tumours_abroad.csv", index=False)


def livers(rng, n=600):
    """One table with a stage, a diagnosis and a number, for the page on other outcomes."""
    stiffness = rng.lognormal(2.1, 0.5, n)
    severity = np.log(stiffness / 8) / 0.5
    cause = rng.choice(["alcohol", "metabolic", "viral"], n)
    table = pd.DataFrame(
        {
            "patient_id": [f"L{i:03}" for i in range(n)],
            "age": rng.normal(52 + 4 * severity, 10).round().astype(int),
            "bmi": rng.normal(25 + 6 * (cause == "metabolic"), 3.5).round(1),
            "platelets": rng.normal(220 - 45 * severity, 45).clip(20).round().astype(int),
            "albumin": rng.normal(41 - 2.5 * severity, 3.5).round().astype(int),
            "alt": rng.lognormal(3.7 + 0.7 * (cause == "viral"), 0.45).round().astype(int),
            "ggt": rng.lognormal(4 + 1.0 * (cause == "alcohol"), 0.6).round().astype(int),
        }
    )
    table.to_csv(HERE / "liver.csv", index=False)
    stage = pd.cut(severity + rng.normal(0, 0.3, n), [-9, -0.4, 0.7, 9], labels=STAGES)
    outcomes = table[["patient_id"]].assign(stage=stage, cause=cause, stiffness=stiffness.round(1))
    outcomes.to_csv(HERE / "liver_outcomes.csv", index=False)


if __name__ == "__main__":
    gut(np.random.default_rng(0))
    studies(np.random.default_rng(0))
    admissions(np.random.default_rng(0))
    pneumonia(np.random.default_rng(0))
    centres(np.random.default_rng(0))
    livers(np.random.default_rng(0))
