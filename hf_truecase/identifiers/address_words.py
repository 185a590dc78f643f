"""The words that street addresses are made of, in the countries whose addresses turn up in English text."""

import regex


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These follow a street's name, and are rarely anything else after a number.
STREET_KINDS = _words("""
    street st avenue ave road rd boulevard blvd lane ln crescent terrace parkway pkwy highway hwy freeway expressway
    turnpike broadway mews esplanade causeway motorway marg nagar chowk
""")
# These are everyday words too. Most are suffixes of the US Postal Service's Publication 28.
OTHER_STREET_KINDS = _words("""
    alley arcade bend bluff branch bridge brook burg bypass camp canyon cape center centre circle circuit cliff close
    club common corner course court cove creek crest crossing crossroad ct curve dale dam divide dr drive estate
    extension fall ferry field flat ford forest forge fork fort garden gate gateway glen green grove harbor harbour
    haven height hill hollow inlet island isle junction key knoll lake land landing light loaf lock lodge loop mall
    manor meadow mill mission mount mountain neck orchard oval overpass parade park pass passage path pike pine pl place
    plain plaza point port prairie promenade quay radial ramp ranch rapid rest ridge rise river route row rue run shoal
    shore skyway spring spur sq square station stream summit throughway trace track trafficway trail tunnel underpass
    union vale valley via viaduct view village ville vista walk wall way well wharf yard
""")
# These are a word of their own in other languages, and mostly stand before the street's name.
FOREIGN_STREET_KINDS = _words("""
    rue chemin allée impasse quai cours bd viale piazza piazzale corso vicolo strada largo borgo contrada rotonda
    stretto incrocio canale calle avenida avda paseo camino carrer carretera callejón cañada pasaje pasadizo glorieta
    ronda rambla urbanización alameda cuesta acceso calzada privada cerrada andador prolongación retorno colonia rua
    travessa praça estrada rodovia viela ladeira quadra setor conjunto residencial ul ulica aleja al plac náměstí utca
    út tér körút jalan jl gang sokak caddesi straße strasse str platz weg ул улица пр пер проспект бул наб ш алл вул
""")
# German, Dutch and the Nordic languages join them to the name.
JOINED_STREET = regex.compile(
    r"\p{L}{2,}(?:stra(?:ß|ss)e|str|gasse|weg|platz|allee|damm|ufer|straat|laan|plein|gracht|kade|dreef|singel|steeg|dijk"
    r"|gatan|vägen|gränd|torget|stigen|vej|gade|stræde|veien|gata|vegen|katu|kuja|polku)"
    r"|.*\p{Han}.*(?:路|街|丁目|番地|号).*|.*[区市県].*\d.*"
)
# These are followed by a number or a letter.
UNIT_KINDS = _words("""
    apt apartment unit suite ste flat floor fl level room building bldg block studio lot box pmb psc piso puerta planta
    piano appartamento interno scala apto bloco casa bât étage whg top lgh sal h.no д кв к стр
""")
PARTICLES = _words("""
    de del della dei di da do dos das du des la le les los las el y e d l sur sous en am an der den im ob van aan op ter
    ten het upon on in of nad u г с п
""")
