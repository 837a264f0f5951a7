"""Programs and scenarios, with every kind of state between them. They run for 200 steps."""

RUN = """
[[probe]]
name = "line"
from = [1, 5, 4]
to = [19, 7, 5]
count = 3
every_steps = 7
{probe}
[run]
steps = 200
{run}
[output]
every_steps = 40
{output}
"""
FIELD_RUN = RUN.format(probe="", run="", output="")
FLOW_RUN = RUN.format(
    probe="average = true",
    run="ramp = 150\naverage_from = 60\nsteady = 1e-9\nsteady_window = 30",
    output='fields = ["velocity", "pressure", "average_velocity"]',
)
DOMAIN = """
[domain]
max = [20, 12, 10]
spacing = 1
"""
FLUID = """
[fluid]
viscosity = 0.02
[method]
time_step = 1
reference_velocity = 0.05
"""

TUNNEL = (
    "coppice-flow",
    DOMAIN
    + FLUID
    + """
[boundary]
x_min = { type = "velocity", velocity = ["0.04 * (1 + 0.2 * sin(t / 9 + y))", 0, 0] }
x_max = { type = "outflow" }
y_min = { type = "wall", velocity = ["0.02 * cos(t / 20)", 0, 0] }
y_max = { type = "outflow" }
z_min = { type = "slip" }
[[body]]
name = "ball"
sphere = { center = [7, 6, 4.6], radius = 2.4 }
spin = { center = [7, 6, 4.6], axis = "z", rate = "0.01 * sin(t / 30)" }
[[body]]
name = "step"
box = { min = [12.3, -1, -1], max = [21, 3.4, 6.2] }
wall_model = "log"
"""
    + FLOW_RUN,
)

# Small blocks beside the pipe are left out.
HEATED_PIPE = (
    "coppice-flow",
    DOMAIN
    + FLUID
    + """
[temperature]
diffusivity = 0.03
reference_difference = 5
initial = "300 + sin(x)"
expansion = 1e-3
gravity = [0, -0.01, 0]
[[body]]
name = "pipe"
cylinder = { center = [0, 7.8, 5], radius = 3.2, axis = "x" }
inside = "fluid"
temperature = "302 + sin(t / 15)"
[[opening]]
name = "inlet"
disk = { center = [2.2, 7.8, 5], normal = [1, 0, 0], radius = 3.2 }
flow_rate = "0.5 + 0.2 * sin(t / 10)"
temperature = 297
[[opening]]
name = "outlet"
disk = { center = [17.7, 7.8, 5], normal = [-1, 0, 0], radius = 3.2 }
pressure = "1e-4 * cos(t / 25)"
windkessel = { proximal_resistance = 0.01, distal_resistance = 0.05, compliance = 800 }
"""
    + FLOW_RUN,
)

HEAT = (
    "coppice-heat",
    DOMAIN
    + """
[heat]
diffusivity = 0.1
[initial]
temperature = "300 + sin(x * y) + cos(z)"
[boundary]
x_min = { temperature = "300 + sin(t / 7 + y)" }
y_max = { temperature = { gradient = "cos(t / 11)" } }
"""
    + FIELD_RUN,
)

WAVE = (
    "coppice-wave",
    DOMAIN
    + """
[wave]
speed = 1
[initial]
displacement = "exp(-((x - 8)^2 + (y - 5)^2) / 9)"
[boundary]
x_min = { displacement = "sin(t / 3)" }
"""
    + FIELD_RUN,
)

COUNTER = (
    "restart-counter",
    DOMAIN + '[initial]\nposition = ["x", "y / 3"]\ndomain = "floor(x - 9)"\nscenario = "floor(z)"' + FIELD_RUN,
)
