"""The units that ICH lists, and other spellings of them."""

import re

# Code list 25, version 2.3 (ICH, in Regenstrief's UCUM), without its units of time.
_DOSE_UNITS = """
% 10*6.[iU] 10*6/kg Bq Ci GBq L L/kg MBq M[iU] [arb'U] [drp] [hp_C] [hp_M] [hp_Q] [hp_X] [iU] [iU]/g [iU]/g{Hb}
[iU]/kg [kp_C] [kp_M] [kp_Q] [kp_X] cL cg dL dg eq fg fm fmol fmol/g fmol/mg g g/(100.g) g/g g/h/m2 g/kg g/kg/(8.h)
g/kg/min g/m2 kBq k[iU] kg kg/m2 kg/m3 mCi mL mL/kg mL/m2 m[iU] meq mg mg/g mg/kg mg/m2 mg/m3 mmol mmol/g mmol/kg
mmol/m2 mol mol/kg mol/m3 mosm mosm/L mosm/kg nCi nL ng ng/g ng/kg ng/m2 ng/mg nmol nmol/g pL pg pg/mg pmol pmol/g uCi
uL u[iU] ueq ug ug/(100.g) ug/g ug/kg ug/m2 ug/m3 ug/mg umol umol/g umol/kg umol/mg umol{BCE}/mol {AHF'U} {DF} {cells}
{copies}/ug
"""
DOSE_UNITS = tuple(_DOSE_UNITS.split())

# Only what is the very same unit. A bare "U" may be an international unit or a maker's own, so it has no entry.
_SPELLINGS = {
    "{Decade}": "10.a",
    "{decade}": "10.a",
    "{Trimester}": "{trimester}",
    "l": "L",
    "ml": "mL",
    "ul": "uL",
    "[IU]": "[iU]",
    "k[IU]": "k[iU]",
    "M[IU]": "M[iU]",
    "IU": "[iU]",
    "mEq": "meq",
    "mcg": "ug",
    "µg": "ug",
    "μg": "ug",
}


def ich_spelling(unit: str) -> str:
    amount, slash, per = unit.partition("/")
    return _SPELLINGS.get(amount, amount) + slash + _SPELLINGS.get(per, per)


# The units of UCUM that laboratories use. One that is missing here only makes its result leave as text.
_METRIC = r"(?:da|[GMkhdcmunpf])?(?:mol|osm|kat|eq|Hz|Pa|Bq|Ci|Gy|cal|g%|m\[Hg]|m\[H2O]|\[iU]|\[IU]|[gLlmsUVJW])"
_OTHER = r"10[*^]-?\d+|%|\d+|min|mo|wk|Cel|deg|[had]|\[(?:pH|degF|HPF|LPF|ppm|arb'U|lb_av|in_i)]"
_NOTE = r"\{[!-z|~]*}"
_FACTOR = rf"(?:(?:{_METRIC})(?:-?\d)?|{_OTHER})(?:{_NOTE})?|{_NOTE}"
_PRODUCT = rf"(?:{_FACTOR})(?:[./](?:{_FACTOR}))*"
_UCUM = re.compile(rf"/?{_PRODUCT}(?:/\({_PRODUCT}\))?")


def is_ucum(unit: str) -> bool:
    return bool(_UCUM.fullmatch(unit))
