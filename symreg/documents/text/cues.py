"""The English words that tell what an author means a formula to do."""

import re


def _any(*phrases: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{'|'.join(phrases)})(?![a-z])", re.IGNORECASE)


def _ending(*phrases: str) -> re.Pattern[str]:
    """One of the phrases, as the last words before a formula."""
    return re.compile(rf"\b(?:{'|'.join(phrases)})[\s:,(]*$", re.IGNORECASE)


# What follows explains or restricts the formula before it.
EXPLAINING = _any("where", "with", "in which", "here", "using")
# What follows is the reason for the formula before it.
CITING = _ending("since|because|using|used?|fact that|identity")
# If a formula starts with a sign after these, its left side is the last formula and not the words.
RESUMING = re.compile(
    r"(^\W*|[,:;.)]|\b(and|so|then|thus|hence|which|this|is|to|we \w+|gives|becomes))\s*$",
    re.IGNORECASE,
)
# What follows holds in one case only.
CASE = _any("if|when|whenever|for|case|at|provided|unless")
# What follows is the subject of its clause, as in "the loss for this model is".
STATING = _ending("is|are|becomes|reads|as|by|be")
# The remark beside one row of a definition by cases.
BRANCH = re.compile(r"(\\\w+\{)?\W*(if|when|otherwise|else)\b")
# A symbol declared here has nothing to do with an earlier one of the same name.
INTRODUCING = _any("let(?!['’]| us)|consider|suppose|given|for (any|all|every)")
# A symbol declared next stands for any value, whatever it was defined to be.
QUANTIFYING = re.compile(r"^\W*(If|For)\s*$")

# What follows is named or chosen, not derived.
DEFINING = _any(
    "let(?!['’]| us)|defin(e|es|ing)|defined|denot(e|es|ed|ing)|call(ed)?|put|consider|introduce",
    "choose|pick|instead|replac(e|es|ing)|modif(y|ied)|redefin(e|ing)|for (example|instance)|e\\.g",
    "corrected|alternative|whereas|another|different|new|now|case",
)
DEFINING_NEXT = _ending("define|defining|denote|denoting|let|letting")
MODELLING = _any("(to|we) model|modell?ed (as|by)|link function")

# What follows is required or supposed, not claimed.
SUPPOSING = _ending(
    "if|iff|when|whenever|unless|until|while|provided( that)?|whether|case",
    "(suppose|assume|assuming|require|requires|requiring|want|need|such|ensure|show)( that)?",
    r"subject to|s\.t\.?|setting|solve|solves|solving|equating|impose|imposing|enforce",
    "(?<!the )(?<!ing )(?<!data )(?<!test )set",
    "satisf(y|ies|ying)|(constraint|condition|assumption|hypothesis)s?( that| is)?",
    "(roots?|solutions?) (of|to)",
)
REQUIRING = _any(
    "if and only if|iff|must|has to|have to|said to be|is called|are called|subject to",
    "constraints?|null hypothesis|differential equation|fixed.point",
)
EQUIVALENT = re.compile(r"if and only if|\biff\b|\\(Left|Longleft)rightarrow|[⇔⟺]")
SET_TO_ZERO = _any(
    "(?<!from )zero|vanish(es|ing)?|stationary|first.order condition", "(to|equals?) 0"
)
DIFFERENTIATING = _any(r"(?<!second )(derivatives?|gradients?)|differentiat\w+")
OPTIMISING = _ending(
    r"(min|max)imi[sz]ed (by|at)|(min|max)imi[sz]er( is)?|(min|max)imi[sz]ing.* (gives|yields)",
    r"(MLE|maximum.likelihood estimat\w+) is",
)

# What follows comes from what went before.
CONCLUDING = _any(
    "then|thus|hence|therefore|so|consequently|it follows|implies|yield(s|ing)?|giv(es|ing)",
    "(we|to) (get|obtain|find|have|arrive)|leads to|leaves|equivalently|that is|i\\.e|solving",
    "(pull|factor)ing out",
    r"rewrit\w+|rearrang\w+|simplif\w+|expand\w*|multipl\w+|substitut\w+|plugging|can be written",
    "compactly|in other words|in (matrix|vector) form",
    "collecting|becomes|solution|result(s|ing)?|completing the square",
)

NAMING = _any(r"where|denot\w+|writ\w+|defin\w+|let(ting)?|call(ed|ing)?|nam(e|ed|ing)|notation")
FIXING = _any(
    r"h[eo]ld(ing)? (\S+ ){0,2}(fixed|constant)|stop.gradient|as an? constant|direct|immediate"
)
# Some symbols may be equal, or be 1.
EQUATING = _any("equal(ly)?(?! to)|same|as many|balanced|identical|uniform|flat")
DEPENDING = _any("depends? on|function of")
NORMING = _any(r"unit|to (one|1|unity)|identity|standard(i[sz]ed| normal)|normali[sz]ed")
UNROLLING = _any(r"unroll\w*|twice|recursively|induction|iterating|substituting")
# Words that solving an equation takes. Any others may bring in something new.
ALGEBRA = _any(
    r"solv\w+|solution|rearrang\w+|isolat\w+|divid\w+|multipl\w+|invert\w*|equat\w+|zero",
    r"estimat\w+|optim\w+|(min|max)im\w+|stationary|vanish\w*",
)
VARYING = _any("(un)?biased|in practice|instead|corrected|unlike|boundary")
MENTIONING = _any("not|n['’]t|instead|(dot|inner|scalar) product")
# What was said of a symbol is taken back.
GENERALISING = _any(
    r"in general|otherwise|(general|arbitrary) \$|correlated|not necessarily|no longer"
)
REARRANGING = _any(r"rearrang\w+|equivalently|that is|i\.e|in other words|moving")
SOLVING = _ending(r"solv(e|ing) for[^.,;]*", "therefore|hence|thus|and so")
REWRITING = _any(
    r"rewrit\w+|simplif\w+|expand\w*|(multiply|pull|factor)ing out|completing the square|collecting"
)

# The sign = is used loosely.
INEXACT = _any(
    r"approx\w*|roughly|(first|second|leading|higher).order (?!cond)\w*|taylor|lineari[sz]\w+",
    r"(single|double|half|finite|machine) precision|floating.point|float\d+|pretend\w*",
    r"negligible|proportional|abus\w+|asymptotically|for (small|large)|practical(ly| purposes)",
    "essentially|nearly|effectively|(very|sufficiently) (small|large)|tiny",
    r"(does|do) not (depend|affect|change|matter)",
)

# Arithmetic in words, beside a formula.
OPERATING = re.compile(
    r"(\b(twice|half( of)?|times|plus|minus) |[+×] ?|\d)\$"
    r"|\$(,? (times|plus|minus|(divided|multiplied) by)\b| ?[+×]|\d)",
    re.IGNORECASE,
)

# Terms or factors are left out on purpose.
DROPPING = _any(
    r"neglect\w*|ignor\w+|drop(s|ped|ping)?|omit\w*|discard\w*|irrelevant",
    r"up to (an?|some|const\w*|terms?|factors?|additive)|leav(e|ing) out|constant factors?",
)

# A constant may have moved into another symbol.
SCALING = _any(
    r"absorb\w*|fold(ed|ing)|rescal\w+|(merg|lump)\w+ (it )?into|flip\w* the sign",
    r"(remov\w+|rid of|(divid|scal)\w+ (it )?by) (the |a )?(\d|two|one half|constant|factor)",
)
ABSORBING = _any(
    r"redefin\w+|without loss|einstein|mod(ulo)?|xor|wraps? around",
    "projective|straight.through|other way (a?round)|some (books|authors|texts)|its negative",
    "(with|under|in) th(at|is) convention|we average",
)

# An equation that picks out some values.
POSING = _any(
    r"find (all|\$:)|for wh(at|ich) values?|solve (it|the equation)",
    "meet|intersect|equilibrium|break.even",
)
# A sentence that asks whether its formula holds.
ASKING = re.compile(r"^(?!.*\b(?:why|how|show|prove)\b).*\?\s*$", re.IGNORECASE)
# Any formula of the next paragraphs may be wrong on purpose.
CHALLENGING = _any(
    r"true.{1,4}false|which of (the following|these)|multiple.choice|disprove|quiz",
    "(decide|determine|say|state) (whether|if|which)|(select|check|mark|circle) (all|one)",
    "is it (true|the case)|solve:",
    r"(common|typical|frequent|classic) (\w+ )?(mistakes|errors|pitfalls|misconceptions)",
    "(spot|find) the (error|flaw|mistake)s?|what is wrong",
)

# The formula may be wrong on purpose.
DENYING = _any(
    CHALLENGING.pattern,
    r"student (wr[io]te|claim)\w*|(has|contains|is) an error(?= ?[.:,;])|falsch\w*|faux|fals[oa]",
    "(?<!the )(?<!right and )(wrong|incorrect)(ly)?(?! (class|label|side|predict|example|point))",
    "(?<!a )false(?! pos| neg| disc| alarm)",
    "the (wrong|incorrect) (way|result|formula|step|derivation|equation|version|calculation)",
    r"(?<!each )(?<!every )(?<!was a )(?<!makes a )mistake(?! (on|bound|is made))",
    r"typos?|misprint|errat(a|um)|bug|\$ should (be|read) \$|no rule|(not|don['’]t) get \$",
    r"erroneous(ly)?|fallacy|tempt\w+|naive(ly)?(?!.bayes)",
    "(not|n['’]t|never) (always |generally |necessarily |in general )?"
    "(true|hold|correct|right|valid|the case|equal|follow|write|say|make sense)",
    r"(cannot|can['’]t) (write|say|conclude|just|simply)",
    "undefined|not defined|does not exist|would (have|be)",
    r"contradict\w*|absurd|nonsense|counterexample|invalid",
    r"(might|may|could) (think|guess|expect|hope)|pitfalls?|refuted",
    r"which of|misconception|fails? (for|when|if|unless)|no longer holds|[✗✘❌]",
)

# Conventions that hold for the rest of a document, once it has spoken of them.
HABITS = {
    "entrywise": _any(r"(element|entry|component|coordinate|point).?wise|broadcast\w*|hadamard"),
    "rows": _any("rows?"),
    "columns": _any("column vectors?"),
}

# Properties that no declaration captures. One of these may make a square, an inverse or a factor
# disappear, so that a sound step looks like a slip.
STRUCTURAL = _any(
    r"(de)?cent(e?red|ered|ering)|standardi[sz]ed|normali[sz]ed|whitened|unit(?= |-|ary)|ortho\w+",
    r"idempotent|projection|projector|hat matrix|eigen\w*|singular(?! values?)",
    r"commut\w+|permutation|rotation|svd|singular value decomposition",
    r"one.hot|binary|bits?|boolean|indicator|dummy",
    r"(sums?|adds?) (up )?to (one|1|zero|0)|probabilities|simplex",
    r"unbiased|uncorrelated|(linearly )?independen\w+( of)?",
    r"zero.mean|mean.zero|symmetr\w+|hermitian|bernoulli",
    r"complex|imaginary|stationary(?! point)|steady.state|pseudo.?inverse|ones|identity matrix",
)
# Those that are tried anyway.
USUAL = _any(r"probabilities|(sums?|adds?) (up )?to (one|1)|symmetr\w+")
# Any word that suggests a relation between symbols.
RELATING = _any(
    STRUCTURAL.pattern,
    r"perpendicular|triangular|residuals?|optim(al|um)|minimi[sz]e[rs]|maximi[sz]e[rs]",
    r"solves|satisf\w+|inverse|depends? on|function of",
)
# The sentence gives a property as its reason.
APPEALING = re.compile(
    rf"\b(?:since|because|using|use[sd]?|by|as|for|recall\w*|fact)\b.{{0,80}}?"
    rf"(?P<property>{STRUCTURAL.pattern})",
    re.IGNORECASE,
)
# Numbers that need not add up as plain numbers do.
OTHER_ARITHMETIC = _any(
    "binary|base|bits?|bytes?|boolean|field|degrees|floor|rounded|rounding",
    r"per.?cent\w*|thousand|[mb]illion|trillion|days|hours|minutes|seconds|dollars|cents|euros",
    r"\$ ?(\\?%|e-?\d+|(?-i:[kKMBGT]|[KMGT]i?B|ms|k?m))",
)
