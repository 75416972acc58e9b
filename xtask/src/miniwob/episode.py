# Plays one episode, and gives the solvers their only senses and hands: a snapshot's text, and actions on its refs.
import re

# The only JavaScript. It seeds the page's generator, and lifts the time limit to an hour.
START = "seed => { Math.seedrandom(seed); core.EPISODE_MAX_TIME = 3600000; core.startEpisodeReal() }"
REWARD = "WOB_DONE_GLOBAL ? WOB_RAW_REWARD_GLOBAL : null"


def play(site, task, seed):
    goto(f"{site}/{task}.html")
    page.evaluate(START, str(seed))
    first = snap()
    instruction = first.splitlines()[0].split(": ", 1)[1]
    try:
        SOLVERS[task](instruction)
        check_reward()
    except Exception:
        print(f"At the start:\n{first}\nAt the end:\n{snap()}")
        raise


def check_reward():
    reward = page.evaluate(REWARD)
    assert reward == 1, f"the reward is {reward}"


def save_episode():
    """From its goto to just before its reward was read."""
    steps = re.findall(r"(?m)^ *(\d+)  (.*)", history())
    start = [int(number) for number, code in steps if code.startswith("goto(")][-1]
    save_recipe("episode", start=start, end=int(steps[-1][0]) - 1)


def on_refs(action, targets_of=lambda target, *_, **options: [target]):
    def checked(*arguments, **options):
        targets = targets_of(*arguments, **options)
        assert all(re.fullmatch(r"e\d+", target) for target in targets), "a solver may name only refs"
        return action(*arguments, **options)

    return checked


click, fill, hover, scroll, select, set_checked = map(on_refs, [click, fill, hover, scroll, select, set_checked])
press, type_text = [on_refs(action, lambda _, target: [target]) for action in [press, type_text]]
drag = on_refs(drag, lambda a, b: [a, b])
fill_form = on_refs(fill_form, lambda fields, submit: [*fields, submit])


def view():
    """The snapshot, less its first line, which is the instruction."""
    return snap().split("\n", 1)[1]


def refs(pattern, within=None):
    """The ref at each @ in the pattern. A ~ skips to the next ref."""
    pattern = pattern.replace("~", r"(?:(?!\[ref=)[\s\S])*").replace("@", r"\[ref=(e\d+)\]")
    return re.findall(pattern, within or view())


def one(pattern, within=None):
    found = refs(pattern, within)
    assert found, f"the snapshot shows nothing like {pattern}"
    return found[0]


def literal(words):
    return re.escape(words).replace("@", r"\x40")


def named(role, name, within=None):
    return one(f'{role} "{literal(name)}"~@', within)


def worded(words, within=None):
    """The refs of what has these words and no role: on a line of its own, or inside a sentence."""
    within = within or view()
    return refs(f"(?m)@: {literal(words)}$", within) + refs(f"\\[{literal(words)}\\]@", within)


def hinted(hint, within=None):
    return one(f'hint="{hint}"~@', within)


def quoted(query):
    return re.findall(r'"([^"]*)"', query)


def numbers(words):
    return [int(number) for number in re.findall(r"-?\d+", words)]


def submit():
    click(named("button", "Submit"))
