"""English contractions as they are typed without their apostrophes, such as `dont`."""

import re

_CONTRACTIONS = """
    ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't mustn't needn't shouldn't wasn't
    weren't won't wouldn't i'm i've you're you've you'll you'd they're they've they'll they'd we've he's she's it'll
    that's that'll there's here's what's where's who's how's could've should've would've must've might've o'clock y'all
"""
APOSTROPHES = {word.replace("'", ""): word.index("'") for word in _CONTRACTIONS.split()}
BARE_CONTRACTION = re.compile(rf"(?<![\w'’-])(?:{'|'.join(APOSTROPHES)})(?![\w'’-])")
