"""Postal conventions of the US, the UK, Canada and Australia."""

# Each US state or territory, with the ranges of the first three digits of its ZIP codes.
_ZIP_TABLE = """
    AL:350-369 AK:995-999 AZ:850-865 AR:716-729 CA:900-961 CO:800-816 CT:060-069 DE:197-199 DC:200-205 FL:320-349
    GA:300-319,398-399 HI:967-968 ID:832-838 IL:600-629 IN:460-479 IA:500-528 KS:660-679 KY:400-427 LA:700-714
    ME:039-049 MD:206-219 MA:010-027 MI:480-499 MN:550-567 MS:386-397 MO:630-658 MT:590-599 NE:680-693 NV:889-898
    NH:030-038 NJ:070-089 NM:870-884 NY:100-149 NC:270-289 ND:580-588 OH:430-459 OK:730-749 OR:970-979 PA:150-196
    RI:028-029 SC:290-299 SD:570-577 TN:370-385 TX:750-799,885-885 UT:840-847 VT:050-059 VA:201-201,220-246
    WA:980-994 WV:247-268 WI:530-549 WY:820-831 PR:006-009 GU:969-969 VI:008-008 AS:967-967 MP:969-969
"""
ZIP_RANGES = {entry[:2]: entry[3:].split(",") for entry in _ZIP_TABLE.split()}
_CANADA, _AUSTRALIA, _FORCES = "AB BC MB NB NL NS NT NU ON PE QC SK YT", "NSW VIC QLD SA TAS ACT", "AA AE AP"
REGIONS = frozenset([*ZIP_RANGES, *_CANADA.split(), *_AUSTRALIA.split(), *_FORCES.split()])
# The post offices' short words for streets and units that would pass for acronyms, mostly as they have no vowel.
_SHORT_WORDS = """
    bch blf blfs bnd br brk brks bsmt btm bvd cct ch clb clf clfs cmn cmns cnr cp cres crs crst ctrs cts cvs dl dm drs
    dv fld flds fls flt flts frd frds frg frgs frks frnt frst gdn gln glns gr grns grvs gt hbr hbrs hl hls hngr hvn jcts
    knl knls lck lcks ldg lf lgt lgts lks lndg lvl lwr mdw mdws ml mls mnr mnrs msn mtns mws nck nth pln plns plz prt
    prts pts rdgs rds rnch rpd rpds rst shl shls shr shrs smt sqs sth strm sts trwy vl vlgs vw vws wl wls xrd xrds
"""
SHORT_WORDS = frozenset(_SHORT_WORDS.split())


def is_zip_of(state: str, code: str) -> bool:
    """Whether a ZIP code lies in the US state with that abbreviation."""
    return any(span[:3] <= code[:3] <= span[4:] for span in ZIP_RANGES.get(state.upper(), ()))
