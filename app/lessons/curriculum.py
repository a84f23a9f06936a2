"""The parts of the course, and the historical milestones shown with them."""

from typing import NamedTuple

from glassnet.core.i18n import _


class CoursePart(NamedTuple):
    title: str
    description: str


class Milestone(NamedTuple):
    year: int
    title: str
    authors: str


COURSE_PARTS: dict[int | None, CoursePart] = {
    1: CoursePart(
        _("Neurons"),
        _("In 1943 a neuron was a logic gate, wired by hand. By 1958 it could learn from its own mistakes."),
    ),
    2: CoursePart(
        _("Backpropagation"),
        _("1969 showed what one layer can never do. In 1986 the chain rule became the way to train many."),
    ),
    3: CoursePart(
        _("Optimizers"),
        _(
            "The gradient gives the direction of descent. Choosing the step size, and using past gradients,"
            " took decades more."
        ),
    ),
    4: CoursePart(
        _("Training deep networks"),
        _("For twenty years deep networks barely trained. Each fault had a cause, and each cause a cure."),
    ),
    5: CoursePart(
        _("Autoencoders"),
        _(
            "In 2006, networks that first learned to reconstruct their input, layer by layer, brought depth"
            " back."
        ),
    ),
    6: CoursePart(
        _("Convolution"),
        _("In 2012 a network of small sliding filters won ImageNet by a wide margin, and the field changed."),
    ),
    7: CoursePart(
        _("Sequences and memory"),
        _(
            "In 1982 a network stored patterns as minima of an energy. Later, recurrent networks learned"
            " what to remember."
        ),
    ),
    None: CoursePart(_("From your teacher"), _("Lessons written for this class.")),
}

MILESTONES = [
    Milestone(1943, _("The neuron"), _("McCulloch and Pitts")),
    Milestone(1958, _("The perceptron"), _("Rosenblatt")),
    Milestone(1969, _("The limit: XOR"), _("Minsky and Papert")),
    Milestone(1982, _("Memory as energy"), _("Hopfield, and in 1985 with Tank")),
    Milestone(1986, _("Backpropagation"), _("Rumelhart, Hinton and Williams")),
    Milestone(2006, _("Pretraining"), _("Hinton and Salakhutdinov")),
    Milestone(2012, _("AlexNet"), _("Krizhevsky, Sutskever and Hinton")),
]
