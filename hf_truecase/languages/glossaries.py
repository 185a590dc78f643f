"""Reading German, Spanish, French, Italian, Dutch and Portuguese with the English rules of redaction.

Those rules need only a few kinds of word: labels, digits, months, the signs of an e-mail address, and the small words
at which a value ends. So a text is given to them with just these in English. `mi contraseña es girasol7` is read as
`my password is girasol7`, and what is found there is mapped back to the text as it was written.
"""

import re
from collections.abc import Iterator
from functools import cache

from ..text.edits import Edit, EditedText
from ..text.protected import without_protected
from .detection import language_stretches
from .other_numbers import spoken_numbers

_LANGUAGES = ("de", "es", "fr", "it", "nl", "pt")
# An English phrase, and its patterns in each of those languages, in that order. The Portuguese article `o` stands with
# `or`, since it too must not be read as the digit `oh`.
_GLOSSARY = """
password: passwort|kennwort|geheimwort|losungswort; contraseña|clave(?: secreta| de acceso)?|palabra secreta; \
mot de passe|phrase secrète; parola d'ordine|parola chiave|parola segreta; wachtwoord; \
senha|palavra-passe|palavra secreta
user name: benutzername|nutzername|anmeldename; nombre de usuario; nom d'utilisateur|identifiant; nome utente; \
gebruikersnaam|inlognaam; nome de (?:usuário|utilizador)
date of birth: geburtsdatum|geburtstag; fecha de nacimiento|cumpleaños; date de naissance; data di nascita; \
geboortedatum; data de nascimento
born: geboren; nacid[oa]|nací|nació; née?; nat[oa]; geboren; nascid[oa]|nasci|nasceu
account number: \\w{2,20}(?<!telefon)(?<!handy)(?<!ruf)(?<!karten)(?<!haus)nummer|steuer-?id|\
personalausweis|kennzeichen; \
número de (?:cuenta|cliente|pedido|póliza|socio|la seguridad social)|dni|nie|nif|curp|pasaporte|matrícula; \
numéro (?:de (?:compte|client|commande|dossier|sécurité sociale)|client)|passeport|immatriculation; \
numero (?:di conto|cliente|d'ordine|di polizza)|codice (?:fiscale|cliente)|passaporto|targa; \
(?:rekening|klant|polis|order|burgerservice)nummer|bsn|paspoort|kenteken; \
número d[aeo] (?:conta|cliente|pedido|apólice|contribuinte)|cpf|cnpj|nif|passaporte|matrícula
pin: geheimzahl|prüfziffer|sicherheitscode|postleitzahl|plz; código(?: postal| de seguridad| secreto)?; \
code(?: postal| secret| confidentiel| de sécurité)|cryptogramme; codice(?: postale| di sicurezza| segreto)?; \
pincode|beveiligingscode; código(?: postal| de segurança)?|cep
phone number: (?:telefon|handy|ruf)nummer|telefon|handy; (?:número de )?(?:teléfono|móvil|celular); \
(?:numéro de )?(?:téléphone|portable); (?:numero di )?(?:telefono|cellulare); telefoon(?:nummer)?|mobiele? nummer; \
(?:número d[eo] )?(?:telefone|telemóvel|celular)
card number: (?:kredit)?kartennummer; número de (?:la )?tarjeta; numéro de (?:la )?carte; numero d(?:i|ella) carta; \
(?:credit)?(?:kaart|card|pas)nummer; número do cartão
email: e-?mail-?adresse; correo(?: electrónico)?; adresse (?:e-?)?mail|courriel; indirizzo e-?mail|posta elettronica; \
e-?mailadres; endereço de e-?mail|correio eletrónico
my name is: ich heiße|mein name ist; me llamo|mi nombre es; je m'appelle|mon nom est; mi chiamo|il mio nome è; \
ik heet|mijn naam is; me chamo|chamo-me|meu nome é
last name: nachname|vorname|familienname|mädchenname; apellidos?|nombre completo; \
nom de famille|prénom|nom de jeune fille; \
cognome; achternaam|voornaam|meisjesnaam; sobrenome|apelido|nome completo
address: adresse|anschrift; dirección|domicilio; adresse; indirizzo; adres; endereço|morada
i live at: ich wohne in der|ich wohne in; vivo en(?: la)?; j'habite(?: au| à)?; (?:abito|vivo) in; \
ik woon (?:op|aan de|aan); \
moro n[ao]
my: meine?; mi; mon|ma; (?:il |la )?mi[oa]; mijn; (?:o |a )?(?:meu|minha)
your: ihre?|deine?; su|tu; votre|ton|ta; (?:il |la )?[st]u[oa]; uw|jouw; (?:o |a )?(?:seu|sua|teu|tua)
is: ist|lautet; es(?: el| la)?|son|sería; (?:c')?est(?: le)?; è(?: il)?; is; é(?: o)?
what: wie|was; cuál; quel(?:le)?; qual; wat; qual
and: und; y; et; ed?; en; e
or: oder; o; ou; o; ofwel; o
million: million(?:en)?|milliarden?; mill[oó]n(?:es)?; millions?|milliards?; milion[ei]|miliard[oi]; miljoen|miljard; \
[mb]ilh(?:ão|ões)
but: aber; pero; mais; ma(?=\\s); maar; mas
yes: ja|genau; sí|vale|claro; oui|d'accord; sì|certo; ja; sim|certo
thanks: danke|bitte; gracias|por favor; merci; grazie; bedankt|alstublieft; obrigad[oa]|por favor
double: doppel|zweimal; doble; deux fois; doppio; dubbel; duplo
at: klammeraffe|ät; arroba; arobase; chiocciola; apenstaartje|apenstaart; arroba
dot: punkt; punto; point; punto; punt; ponto
dash: bindestrich|minus; gui[oó]n(?! bajo); tiret(?! bas); trattino(?! basso); streepje; hífen|traço
underscore: unterstrich; gui[oó]n bajo; tiret bas; trattino basso; liggend streepje; sublinhado
january: januar|jänner; enero; janvier; gennaio; januari; janeiro
february: februar; febrero; février; febbraio; februari; fevereiro
march: märz; marzo; mars; marzo; maart; março
april: april; abril; avril; aprile; april; abril
may: mai; mayo; mai; maggio; mei; maio
june: juni; junio; juin; giugno; juni; junho
july: juli; julio; juillet; luglio; juli; julho
august: august; agosto; août; agosto; augustus; agosto
september: september; sep?tiembre; septembre; settembre; september; setembro
october: oktober; octubre; octobre; ottobre; oktober; outubro
november: november; noviembre; novembre; novembre; november; novembro
december: dezember; diciembre; décembre; dicembre; december; dezembro
first: erste[nr]?; primero; premier|1er; primo; eerste; primeiro
euros: euro|franken; pesos|dólares; francs; euro|dollari; euro; reais|dólares
people: personen|menschen|einwohner|mitarbeiter|kunden|stück; gente; gens; persone|abitanti|clienti; \
mensen|personen|inwoners; gente
years: jahren?|tagen?|stunden|minuten|uhr; años; ans; anni|giorni|ore|minuti; jaar|dagen|uur|minuten; anos
km: kilometern?|metern?|prozent|gramm; por ciento; pour cent; chilometri|metri|per cento|grammi; \
kilometer|meter|procent; por cento
"""
_MONTHS = "january|february|march|april|may|june|july|august|september|october|november|december"
_OF_IN_A_DATE = re.compile(rf"(?i)(?:(?<=\s)de(?=\s(?:{_MONTHS})\b))|(?:(?:{_MONTHS})\s(del?)(?=\s\d))")
_NAME_HEADERS = ("nombre", "nom", "nome", "naam")


@cache
def _glossary(language: str) -> tuple[re.Pattern[str], list[str]]:
    """Return a pattern with a group for each phrase of a language, and the English of each group."""
    english, patterns = [], []
    for line in _GLOSSARY.strip().splitlines():
        phrase, _, translations = line.partition(": ")
        english.append(phrase)
        patterns.append(f"({translations.split('; ')[_LANGUAGES.index(language)]})".replace("'", "['’]"))
    return re.compile(rf"(?<![\w'’@.-])(?:{'|'.join(patterns)})(?![\w'’@-]|\.\w)"), english


def _numbers(lowered: str, language: str) -> Iterator[Edit]:
    """Give spoken numbers in digits. A lone `um` is an article, and a lone `segundo` no ordinal, unless in a date."""
    numbers = spoken_numbers(lowered, language)
    for index, number in enumerate(numbers):
        before, after = lowered[max(number.start - 12, 0) : number.start], lowered[number.end : number.end + 20]
        neighbours = numbers[max(index - 1, 0) : index] + numbers[index + 1 : index + 2]
        is_in_run = any(min(abs(own.start - number.end), abs(own.end - number.start)) <= 3 for own in neighbours)
        if number.value == 1000 and re.search(r"\d\s$", before):  # `128 mil`
            yield Edit(number.start, number.end, "thousand")
        elif is_in_run or not (number.value == 1 or number.is_ordinal) or _precedes_month(after, language):
            yield Edit(number.start, number.end, number.digits.rstrip(".ºª"))


def _precedes_month(after: str, language: str) -> bool:
    pattern, english = _glossary(language)
    following = pattern.match(re.sub(r"^\s(?:de\s)?", "", after))
    return bool(following and re.fullmatch(_MONTHS, english[int(following.lastindex or 0) - 1]))


def _translations(text: str, language: str) -> list[Edit]:
    lowered = without_protected(text)
    pattern, english = _glossary(language)
    edits = [Edit(*match.span(), english[int(match.lastindex or 0) - 1]) for match in pattern.finditer(lowered)]
    numbers_as_edits = list(_numbers(lowered, language))
    if language == "pt":  # In Brazil, `meia` is a six among other digits.
        numbers_as_edits += [Edit(*match.span(), "6") for match in re.finditer(r"\bmeia\b", lowered)]
    merged: list[Edit] = []
    for edit in sorted([*edits, *numbers_as_edits], key=lambda edit: (edit.start, -edit.end)):
        if not merged or edit.start >= merged[-1].end:
            merged.append(edit)
    return merged


def in_english(text: str, language: str | None, is_named: bool = False) -> EditedText:
    """Return a text with the glossary's words in English, in each of its lines that is in one of the six languages.

    Args:
        language: That of the text's file, for the lines that are too short to tell.
        is_named: Whether the user named that language, so that it holds for every line.
    """
    edits = []
    for start, end, own in [(0, len(text), language)] if is_named else language_stretches(text, language):
        if own in _LANGUAGES:
            edits += [Edit(start + low, start + high, new) for low, high, new in _translations(text[start:end], own)]
    translated = EditedText(text, edits)
    if not edits:
        return translated
    dates = _OF_IN_A_DATE.finditer(translated.text)  # `3 de mayo de 1980`
    return EditedText(translated, [Edit(*match.span(match.lastindex or 0), "of") for match in dates])


def label_in_english(label: str) -> str:
    """Return a header or key in English if it is a label in any of the six languages, and else as it is."""
    words = re.sub(r"[\s_]+", " ", label).strip(" :?¿").lower()
    for language in _LANGUAGES:
        pattern, english = _glossary(language)
        match = pattern.fullmatch(words)
        if match and int(match.lastindex or 0) - 1 <= english.index("address"):  # The labels come first.
            return english[int(match.lastindex or 0) - 1]
    return "name" if words in _NAME_HEADERS else label
