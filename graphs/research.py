"""The research graph: from a note to an approved plan, through one of three researchers, to a published page."""

from langgraph.graph import END, START

from graphs import routing
from graphs.binding import Builder, Graph, OpenBench
from graphs.nodes import assistant, experiments, gate, loop, pauses, planning, publishing, rounds, steering, writing


def build_graph(open_bench: OpenBench) -> Graph:
    build = Builder(open_bench)

    build.nodes(planning.observe, planning.inquire, pauses.interview, planning.expand, planning.echo)
    build.nodes(planning.synthesize, pauses.approval, planning.revise)
    build.path(START, "observe")
    build.fork("observe", routing.after_observe)
    build.fork("inquire", routing.after_inquire)
    build.fork("interview", routing.after_interview)
    build.path("expand", "echo", "synthesize", "approval")
    build.fork("approval", routing.after_approval)
    build.path("revise", "approval")

    build.nodes(steering.begin, assistant.brief, pauses.research, assistant.examine)
    build.fork("begin", routing.to_researcher)
    build.path("brief", "research")
    build.fork("research", routing.after_research)
    build.fork("examine", routing.after_examine)

    build.nodes(loop.branch, loop.converse, loop.think, loop.act)
    build.path("branch", "converse", "think")
    build.fork("think", routing.after_think)
    build.fork("act", routing.after_act)

    build.nodes(pauses.experiment, experiments.conduct, experiments.measure_again)
    build.fork("experiment", routing.after_experiment)
    build.fork("conduct", routing.after_conduct)
    build.fork("measure_again", routing.after_measure_again)

    build.nodes(steering.scope, rounds.worker, steering.measure, pauses.escalation, steering.replan)
    for name, stage in rounds.STAGES.items():
        build.node(name, rounds.in_round(stage))
    build.fork("scope", routing.after_scope)
    build.path("decide", "search", "extract", "verify", "measure")
    build.path("worker", "measure")
    build.path("measure", "scope")
    build.fork("escalation", routing.after_escalation)
    build.fork("replan", routing.after_replan)

    build.nodes(writing.write, gate.grade, writing.roll_back, pauses.review, writing.dig_deeper)
    build.fork("write", routing.after_write)
    build.fork("grade", routing.after_grade)
    build.fork("review", routing.after_review)
    build.path("roll_back", "review")
    build.fork("dig_deeper", routing.to_researcher)

    build.nodes(publishing.reconcile, pauses.conflict, publishing.publish)
    build.nodes(publishing.report_unchanged, publishing.report_nothing, writing.report_answer, publishing.finish)
    build.fork("reconcile", routing.after_conflicts)
    build.fork("conflict", routing.after_conflicts)
    build.fork("report_unchanged", routing.after_report_unchanged)
    build.path("publish", "finish", END)
    build.path("report_nothing", "finish")
    build.path("report_answer", "finish")
    return build.graph
