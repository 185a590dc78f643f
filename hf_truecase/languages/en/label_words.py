"""The English words that say what a value is, or that show it to be harmless. Each is a pattern or a set of words."""

# Labels. A space also stands for `_`, `-` or a change of case in a column's name.
BIRTH = r"d\.? ?o\.? ?b|date of birth|birth ?(?:date|day|dt|year)?|year of birth|bday|born"
EXPIRY = r"exp(?:iry|iration|ires?)?(?: date)?|valid (?:thru|through|until)|good thru"
CODE = (
    r"ssn|s s n|social security|(?<=your )social|(?<=my )social|national (?:insurance|id)|nino|tax ?(?:payer )?id|itin"
    r"|passport|iban|routing|sort code|bsb|mrn|vin|imei|(?:driver['’]?s?|driving) licen[cs]e"
    r"|(?:licen[cs]e|number|your|my) plate|cvv2?|cvc2?|c v [vc]|pin|pass ?code|otp|zip(?: ?code)?|post(?:al)? ?code"
    r"|(?:security|verification|access|confirmation|one[- ]time|door|gate|digit|booking|the|that) code"
    r"|(?:last|first) (?:four|4|three|two)(?: digits| of|(?=\?))|(?:digits|numbers?|code) on the back"
    r"|(?:account|acct|policy|member(?:ship)?|customer|patient|employee|student|licen[cs]e|nhs|serial|order|booking"
    r"|reference|claim|case|ticket|confirmation|tracking|medicare|record|badge|id) (?:number|num|no|nr|id|reference)"
)
PHONE = r"(?:tele|cell)?phone(?: number)?|mobile(?: number)?|fax|(?:call ?back|contact|cell|best|good) number"
CARD = r"(?:credit|debit) card(?: number)?|card (?:number|no)|long number"
EMAIL = r"e-? ?mail(?: address)?"
PASSWORD = (
    r"pass ?(?:word|phrase)|passwd|pwd|(?:secret|memorable|code|security) (?:word|phrase|answer|question|place)"
    r"|first (?:pet|school|car)(?:['’]s name)?|(?:city|town) (?:were you|you were) born|favou?rite teacher"
)
USER_NAME = r"user ?(?:name|id)|log ?in(?: name| id)?|screen ?name|gamer ?tag"
NAME = (
    r"(?:first|last|middle|full|given|family|maiden|nick|sur|fore|christian|legal|[fl]) ?name"
    r"|(?:customer|patient|client|contact|employee|student|caller|agent|holder|guest|applicant|wife|husband|mother"
    r"|father|son|daughter|child|partner)(?:['’]?s)? ?name|name on the (?:account|card|booking|policy)"
    r"|(?:my|your|his|her) name|who (?:am i|i['’]m|i am) (?:speaking|talking)(?: with| to)?"
    r"|who['’]s calling|who is calling"
)
ADDRESS = r"(?<!mail )(?<!ip )(?<!mac )(?<!web )address|where do you live"

# Names of columns or keys that mean something only as a whole.
SPEAKER_FIELD = r"(?:speaker|author|spk|sender)s?(?: (?:name|label|id))?|role|who|party|participant|side"
NAME_FIELD = (
    r"names?|first|last|middle|given|family|customer|client|patient|contact|owner|recipient|user|from|to|b?cc|attn"
    r"|signed(?: by)?|attendees?|present|manager|assignee|interviewee|interviewer"
)
ADDRESS_FIELD = r"(?:street|addr)(?: (?:line|name|no|number))?|house (?:no|number)"
CODE_FIELD = r"(?:.* )?(?:id|ids|number|num|no|nr|code|ref|reference|account|acct|plate|ext|extension|last|key|token)"
TIME_FIELD = (
    r"(?:.* )?(?:time|timestamps?|ts|datetime|epoch|created|updated|modified|at|start|end|begin|offset|duration|ms"
    r"|seconds|secs?|millis|ticks)"
)
MEASURE_FIELD = (
    r"amount|amt|price|cost|fee|tax|total|subtotal|sum|revenue|sales|profit|income|salary|balance|budget|population"
    r"|count|quantity|qty|units|stock|views|likes|votes|size|bytes|length|width|height|weight|volume|distance|score"
    r"|rating|rate|points|percent|year|version|index|line|turn|page|tokens|status|confidence|usd|eur|gbp|^number of"
)
# A column such as `phone_type` holds something about a phone, and no phone number.
ABOUT_A_VALUE = r"type|kind|status|verified|valid|enabled|required|hint|brand|model|carrier|country|city|state|place"
# Inner keys that leave it to their parent to say what they hold, as in `dob.date`.
PLAIN_KEYS = r"value|values|text|raw|date|day|month|year|number|full|display|formatted|home|work|primary|line|answer"
THINGS = r"file|product|item|company|business|function|tool|model|host|table|sheet|project|app|event|category|job"
ANSWER_FIELD = r"|val|values?|answers?|response|reply|entry|data|details?|input"
# Rows that have a field of each of these are the turns of a conversation.
TURN_FIELD = r"(?:speaker|spk)(?: (?:name|label|id))?|role|(?:start|begin)(?: (?:time|ms))?|offset"
SPEECH_FIELD = r"text|content|utterance|message|transcript|speech|words?|line|sentence|turn|body|said|dialogue"
CONVERSATION_FIELD = (
    r"(?:call|conversation|convo?|chat|dialog(?:ue)?|session|thread|interview|meeting|ticket|transcript|recording"
    r"|interaction)(?: ?(?:id|uuid|sid|no|nr|num|number|ref|key))?"
)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ROLES = _words("""
    speaker spk uu narrator announcer agent customer caller client host guest interviewer interviewee moderator operator
    user assistant system bot chatbot unknown anonymous default man woman male female boy girl child voice audience
    crowd all both doctor patient teacher student person participant left right channel ch other none author admin
    action tool function human ai gpt rep representative advisor adviser supervisor manager director nurse officer
    receptionist respondent analyst support staff visitor callee member dispatcher therapist counsellor counselor
    openpyxl microsoft office windows agente cliente kunde kundin klant medewerker atendente operatore conseiller
""")
# Everyday words that people are also called.
COMMON_NAMES = _words("""
    amber angel archer art ash august autumn baker banks barber bell berry bill bird bishop black bob booth brook brooks
    brown buck bud burns bush butler candy carol carpenter carter chance charity chase cherry chip chuck clay cliff cole
    cook cooper cross crystal daisy dale dawn day dean destiny dick don dot drew duke earl faith farmer fern field
    fields fisher flint ford forest foster fox frank frost gale gardener gene ginger glen gold grace grant gray green
    grey guy hall harmony harper hart hazel heath heather hill holly honey hope hunt hunter iris ivy jack jade jasmine
    jay jewel joy june king knight lake lamb lance lane lily little long love major mark marsh mason matt max may melody
    mercy miles miller mills misty moon moss nick noble olive page park pat patience pearl penny pepper pierce piper
    poppy porter potter price prince rain ray reed rice rich river rivers rob robin rock rocky rod rose ruby rusty sage
    sandy scarlet sharp shepherd short sky small snow spring star sterling stone storm strong sue summer sunny swift
    tanner turner victor violet wade walker ward warren waters weaver wells west white will willow winter wise wolf wood
    woods young
""")
# Words that end a value. No address, password or name is taken to go on over one of them.
FUNCTION_WORDS = _words("""
    a about after again all also am an and any anything are aren't as at back be because been before being but by bye
    can can't cannot could couldn't did didn't do does doesn't don't during each either for from get go going got
    had has
    have haven't he he's hello her here hi him his how however i i'd i'll i'm i've if in instead into is isn't it it's
    its just last let let's like me my near next no not nothing now of off ok okay on once one only or our out over
    please really right said says she she's should since so soon sorry still sure than thank thanks that that's the
    their them then there there's these they they're this those though through to today tomorrow tonight too until up us
    very was wasn't we we'll we're were what what's when where which while who why with without won't would yeah yes
    yesterday yet you you're your
""")
# What a listener says to show that they follow, or a speaker while looking something up.
BACKCHANNEL = (
    r"m+-?h+m+|m{2,}|h+m+|uh[- ]?huh|u+[hm]+|ok(?:ay)?|y(?:es|eah|ep|up)|right|all ?right|sure|good|great|perfect|fine"
    r"|go (?:on|ahead)|carry on|continue|got (?:it|that)|gotcha|i see|thanks|thank you|and|then|next|please|of course"
    r"|(?:just )?(?:one|a) (?:moment|second|sec|minute)|(?:hold|hang) on|let me (?:see|check|look|think)|take your time"
    r"|i['’]m (?:listening|ready)|ready|no problem|certainly|absolutely"
)
UNITS = (
    r"per ?cent(?:age)?|dollars?|bucks|euros?|pounds?|quid|cents?|pence|yen|yuan|rupees|francs|pesos"
    r"|usd|eur|gbp|cad|aud"
    r"|inr|jpy|chf|people|users|views|votes|shares|units|items|rows|times|points|bps|years?|months?|weeks?|days?|hours?"
    r"|hrs?|minutes?|mins?|seconds?|secs?|ms|miles?|mph|km|kph|kilomet(?:er|re)s|met(?:er|re)s|[cm]m|feet|foot|ft|inch(?:es)?"
    r"|square|sq|acres|kg|mc?g|ml|lbs?|oz|grams?|tons|tonnes|k?cal|degrees|[kmg]?hz|[kmg]wh?|mah|rpm|bpm|fps|dpi|px|bytes"
    r"|[kmgt]b(?:ps)?|[ap]\.?m|o['’]clock|thousand|(?:[mb]|tr)illion|[mb]n|crores?|lakhs?|basis"
)
IRREGULAR_PLURALS = _words(
    "men women children staff personnel police sheep cattle aircraft head fish more new each per"
)
# They end in `s`, and are not the plural of something that is counted.
NOT_PLURALS = _words("""
    always appears applies arrives as belongs cheers comes contains does ends expires fails fits gets gives goes has his
    hers includes is its keeps looks makes matches means needs opens ours perhaps plus regards remains returns rings
    says seems shows sounds starts stays takes thanks this thus unless unlocks us was works yes yours
""")
BEFORE_AMOUNT = (
    r"about|around|approximately|roughly|nearly|almost|over|under|above|below|than|some|least|most|only|another|plus"
    r"|minus|times|versus|vs|total(?:l?ed|s)?(?: of| is| was)?|up|down|by|between|costs?|paid|pay|owe[sd]?|spent|worth"
    r"|charged|refunded|earned|sold|bought|scored?|reached|(?:price|amount|balance|average|fee|rent)(?: of| is| was)?"
    r"|page|chapter|section|article|figure|table|step|top|fortune|s&p|nasdaq|ftse|iso|rfc|http|error|status|port"
    r"|windows|office|boeing|airbus"
)
BEFORE_IDENTIFIER = r"number|no|num|nr|code|id|ref|reference|room|order|account|ticket|case|box|extension|ext|locker"
WELL_KNOWN_TERMS = (
    r"covid-?19|sars-cov-?2|h\dn\d|hba1c|omega-?\d|[bp]2[bcp]\d?|401-?\(?k|403-?b|501-?c-?3?|utf-?\d\d?|sha-?\d{1,3}"
    r"|base\d\d|x86(?:[-_]64)?|(?:arm|amd|win|u?int|float|fp|bf)(?:8|16|32|64|10|11)|ipv[46]|(?:html|css|python|web"
    r"|oauth|usb|ddr|wpa|http|gen|tier|phase|type|covid|gpt|ps|iphone|ipad|pixel|windows|office|scope|ifrs)-?\d\d?[a-z]?"
    r"|h\.?26\d|i18n|l10n|a11y|log4j|(?:iso|rfc|ieee)-?\d{3,5}|s&p-?500|office365|1-?on-?1|24x7|co2e?|[1-9]0-?[kq]s?"
)
