"""Words that a sentence has and a name does not: pronouns, auxiliaries, question words, negations and greetings."""

_WORDS = {
    "de": """
        ich du er sie es wir ihr mich mir dich dir sich uns euch ihn ihm ihnen man mein meine dein deine ihre unser
        bin bist ist sind seid war waren habe hast hat haben hatte wird werden wurde wurden kann kannst können muss
        müssen soll sollte will möchte gibt geht kommt wo was wer wie wann warum welche nicht kein keine nichts auch
        noch schon sehr aber dass weil wenn hier heute morgen jetzt bitte danke dank hallo guten ja nein
    """,
    "es": """
        yo tú él ella usted ustedes nosotros ellos me te se nos le les lo mi mis tu su sus esto eso este esta soy eres
        es somos son era fue fueron estoy estás está estamos están estaba he has ha hemos han hay había tengo tienes
        tiene tienen puedo puede puedes quiero quieres voy va vamos hace qué que quién cómo como cuándo cuando dónde
        donde cuánto cuál no nada nunca muy más pero porque también ya aquí hoy mañana ahora hola gracias favor sí días
    """,
    "fr": """
        je j tu il elle on nous vous ils elles me m te t se lui ce c ça cela cette ces mon ma mes ton ta votre vos
        suis es est sommes êtes sont était été ai as avons avez ont avait peux peut pouvez veux veut voudrais vais va
        allez fait faut où qui que qu quoi quel quelle quand comment pourquoi combien ne n pas rien jamais très mais
        aussi ici aujourd demain maintenant bonjour bonsoir merci oui non
    """,
    "it": """
        io tu lui lei noi voi loro mi ti si ci vi ne mio mia tuo tua suo sua questo questa quello sono sei è siamo
        siete era stato stata ho hai ha abbiamo avete hanno posso puoi può voglio vuoi vorrei devo deve sto stai sta va
        fa che chi cosa come dove dov quando perché quanto quale non niente mai molto più ma anche già qui oggi domani
        adesso ciao buongiorno buonasera grazie favore sì
    """,
    "nl": """
        ik je jij u hij zij ze we wij jullie mij me jou hem haar ons zich mijn jouw uw hun dit dat deze er ben bent is
        zijn was waren heb hebt heeft hebben had wordt worden werd kan kun kunt kunnen moet moeten wil zal zou ga gaat
        gaan komt waar wat wie hoe wanneer waarom welke hoeveel niet geen niets nooit ook nog al heel erg maar omdat
        hier vandaag morgen nu hallo bedankt dank alstublieft graag ja nee
    """,
    "pt": """
        eu tu ele ela nós você vocês eles elas me te se lhe meu minha teu seu sua isto isso este esta esse essa sou és
        é somos era foi foram estou estás está estamos estão estava tenho tens tem temos têm tinha há posso pode quero
        quer vou vai vamos faz fica que quem como onde quando quanto qual porque não nada nunca muito mais mas também
        já aqui hoje amanhã agora olá oi obrigado obrigada favor sim tudo
    """,
    # No model knows the rest, and their text is to be left alone.
    "ca": "jo ell ella nosaltres em us això és són soc està ha hem han què qui com on quan no molt però també gràcies",
    "cs": "já ty on ona my se si to jsem jsi je jsme jsou byl byla bude mám má co kdo kde jak proč ne ale že děkuji",
    "da": "jeg du han hun vi det mig dig er var har kan skal vil hvor hvad hvem hvordan hvorfor ikke men også tak",
    "fi": "minä sinä hän me se tämä on olen olet oli ovat ei en mitä missä kuka miten miksi mutta että myös kiitos",
    "hr": "ja ti on ona mi se to sam si je smo su bio će što gdje tko kako zašto ne nije ali da hvala",
    "hu": "én te ő mi ez azt vagyok van volt lesz hol ki hogy hogyan miért nem nincs de is nagyon köszönöm",
    "id": "saya aku kamu anda dia kami kita mereka ini itu adalah ada akan sudah bisa apa mana siapa tidak yang terima",
    "no": "jeg du han hun vi det meg deg er var har kan skal vil hvor hva hvem hvordan hvorfor ikke men også takk",
    "pl": "ja ty on ona my się to mnie jestem jest są był była będzie mam ma co kto gdzie jak nie ale że dziękuję",
    "ro": "eu tu el ea noi se mă sunt este ești fost am ai are ce cine unde cum când nu dar că foarte mulțumesc",
    "sv": "jag du han hon vi det mig dig är var har kan ska vill vad vem hur varför inte men också att tack",
    "tr": "ben sen biz siz bu şu bir var yok değil mi mı mu ne nerede nasıl neden çok ama için bugün teşekkür",
}
SENTENCE_WORDS = {language: frozenset(words.split()) for language, words in _WORDS.items()}

_ONLY_ENGLISH = """
    the and you that with this it have they what would your from there were been which his our their about when how
    who she should could because these those it's i'm don't that's we're you're didnt doesnt thats
"""
_MOSTLY_ENGLISH = "we he my us but not if did has can up out just very more one some than then them its into thanks"
_SHARED = "a an i is are was be am of to in on at for by as or no so me do had will all her also"
ONLY_ENGLISH = frozenset(_ONLY_ENGLISH.split())
UNSHARED_ENGLISH = ONLY_ENGLISH | frozenset(_MOSTLY_ENGLISH.split())
ENGLISH_WORDS = UNSHARED_ENGLISH | frozenset(_SHARED.split())

_ARTICLES_AND_PREPOSITIONS = """
    der die das dem den des ein eine einen im mit und von zu zum el la los las un una del en y con por para le les une
    du de et à il di e per het een van op met naar voor o os um uma da em com na
"""
FOREIGN_WORDS = frozenset(_ARTICLES_AND_PREPOSITIONS.split()).union(*SENTENCE_WORDS.values()) - ENGLISH_WORDS
