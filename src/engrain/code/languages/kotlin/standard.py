"""What is known of Kotlin's and Java's standard libraries."""

from engrain.code.languages.kotlin import CALLBACKS, LANGUAGES
from engrain.code.routes import BOX, MAPPING, SEQUENCE

_SEQUENCES = """Array ArrayDeque ArrayList Collection HashSet Iterable Iterator LinkedHashSet
    LinkedList List MutableCollection MutableList MutableSet Queue Sequence Set
    arrayListOf arrayOf emptyList hashSetOf listOf mutableListOf mutableSetOf sequenceOf setOf"""
_MAPPINGS = """ConcurrentHashMap HashMap LinkedHashMap Map MutableMap TreeMap
    emptyMap hashMapOf linkedMapOf mapOf mutableMapOf"""
_BOXES = "AtomicReference Deferred Future Lazy Optional Result ThreadLocal WeakReference"

CONTAINERS = {
    **dict.fromkeys(_SEQUENCES.split(), SEQUENCE),
    **dict.fromkeys(_MAPPINGS.split(), MAPPING),
    **dict.fromkeys(_BOXES.split(), BOX),
}
"""The types, and the functions that make them."""

RETURN_RECEIVER = {"also", "apply", "takeIf", "takeUnless"}
PASS_RECEIVER = {"also", "let", "takeIf", "takeUnless", "use"}
KEEP_THIS = {*CALLBACKS, *PASS_RECEIVER, "forEachIndexed", "repeat", "synchronized"}
"""The functions whose lambda is known to have no receiver of its own."""

_OTHER_MEMBERS = """add addAll append cancel clear close contains dropWhile equals filterIndexed
    fold foldIndexed forEachIndexed hashCode indexOf invoke isEmpty isNotEmpty join joinToString
    lastIndexOf mapIndexed mapTo max maxBy min minBy minus plus read reduce replace run set split
    start sum to toCollection toInt toLong toMap toMutableSet toString trim withIndex write zip"""
MEMBERS = {
    *_OTHER_MEMBERS.split(),
    *CALLBACKS,
    *RETURN_RECEIVER,
    *PASS_RECEIVER,
    *(name for members in LANGUAGES[0].container_members.values() for name in members),
}
"""Too common to be taken for a project's extension unless the receiver's type says so."""
