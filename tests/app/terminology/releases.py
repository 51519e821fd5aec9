"""A small invented MedDRA release, written in the published layout."""

# Each preferred term with its high-level term, its group and its organ classes, the primary one first.
PREFERRED = {
    "Nausea": ("Sickness signs", "Gut signs", "Gut disorders"),
    "Vomiting": ("Sickness signs", "Gut signs", "Gut disorders"),
    "Gastric haemorrhage": ("Gut bleeding", "Gut signs", "Gut disorders", "Vessel disorders"),
    "Gastric ulcer": ("Gut ulcers", "Gut signs", "Gut disorders"),
    "Melaena": ("Gut bleeding", "Gut signs", "Gut disorders"),
    "Haemorrhage": ("Other bleeding", "Vessel signs", "Vessel disorders"),
    "Atrial fibrillation": ("Rhythm faults", "Vessel signs", "Vessel disorders"),
    "Anaemia": ("Thin blood", "Vessel signs", "Vessel disorders"),
    "Pyrexia": ("Heat", "General signs", "General disorders"),
    "Hyperthermia": ("Heat", "General signs", "General disorders"),
    "Dizziness": ("Balance", "General signs", "General disorders"),
    "Vertigo": ("Balance", "General signs", "General disorders"),
    "Gout": ("Crystals", "General signs", "General disorders"),
    "Haemoglobin": ("Blood tests", "Laboratory tests", "Investigations"),
}
LOWEST = {"Stomach bleed": "Gastric haemorrhage", "Feeling queasy": "Nausea", "Gastrorrhagia": "Gastric haemorrhage"}
QUERIES = {"Bleeding (SMQ)": "20000001", "Gut bleeding (SMQ)": "20000002", "Withdrawn (SMQ)": "20000003"}
_NAMES = dict.fromkeys((*PREFERRED, *LOWEST, *(name for above in PREFERRED.values() for name in above)))
CODES = {name: str(19000001 + place) for place, name in enumerate(_NAMES)} | {"Investigations": "10022891"}


def write_release(folder, version="27.1", language="English", names=None, retired=(), demoted=None, more=None):
    """`names` translates or renames. `demoted` puts preferred terms under others. `more` adds to PREFERRED."""
    preferred = PREFERRED | (more or {})
    codes = CODES | {name: str(19100001 + place) for place, name in enumerate(more or ())}
    names, demoted = names or {}, demoted or {}
    parents = {name: name for name in preferred} | LOWEST | demoted
    gone = ("Gastrorrhagia", *retired)
    bleeding, gut, withdrawn = QUERIES.values()
    files = {
        "meddra_release": [[version, language, "", "", ""]],
        "llt": [
            [codes[name], names.get(name, name), codes[parent], *[""] * 6, "YN"[name in gone], ""]
            for name, parent in parents.items()
        ],
        "mdhier": [
            [*map(codes.get, path), *(names.get(each, each) for each in path), "X", "", CODES[organs[0]], "YN"[at > 0]]
            for name, (high, group, *organs) in preferred.items()
            for at, path in enumerate((name, high, group, organ) for organ in organs)
            if name not in demoted
        ],
        "smq_list": [
            [code, name, "1", "", "", "", version, "AI"[code == withdrawn], "N"] for name, code in QUERIES.items()
        ],
        "smq_content": [
            [query, member, level, scope, "A", "0", status, "20.0", "20.0"]
            for query, member, level, scope, status in (
                (bleeding, gut, "0", "0", "A"),
                (bleeding, CODES["Haemorrhage"], "4", "2", "A"),
                (gut, CODES["Gastric haemorrhage"], "4", "2", "A"),
                (gut, CODES["Stomach bleed"], "5", "2", "A"),
                (gut, CODES["Anaemia"], "4", "1", "A"),
                (gut, CODES["Vomiting"], "4", "1", "I"),
            )
        ],
    }
    (folder / "MedAscii").mkdir(parents=True)
    for name, records in files.items():
        text = "".join("$".join(record) + "$\r\n" for record in records)
        (folder / f"MedAscii/{name}.asc").write_bytes(text.encode("utf-8" if language == "Korean" else "cp1252"))
    return folder
