"""What `validate` adds on request: a rival, centres, subgroups and stability."""

from argparse import ArgumentParser, Namespace

from cli.output import Block, Output
from engine.analysis import Analysis
from engine.i18n import _
from engine.records import Record
from engine.study import groups, rivals, stability


def declare(parser: ArgumentParser) -> None:
    help_text = _("show how far risks move across resamples, and the most influential patients")
    parser.add_argument("--stability", action="store_true", help=help_text)


def run(given: Namespace, analysis: Analysis) -> Output:
    record: Record = {}
    blocks: list[Block] = []
    if compared := rivals.against.of(analysis):
        names = _("This model"), rivals.rival_name(analysis)
        record["comparison"] = rivals.comparison_record(compared)
        blocks += [
            "* {}\n  {}".format(*rivals.conclusion(compared, *names)),
            rivals.head_to_head_table(compared, *names),
        ]
    if centres := groups.centres.of(analysis):
        record |= {"centres": groups.group_records(centres), "centres_pooled": groups.pooled_record(centres)}
        blocks.append(groups.group_table(centres))
    if subgroups := groups.subgroups.of(analysis):
        record["subgroups"] = groups.group_records(subgroups)
        blocks.append(groups.group_table(subgroups))
    if given.stability:
        result = stability.stability.of(analysis)
        record["stability"] = stability.stability_record(result)
        blocks += ["* {1}\n  {2}".format(*stability.conclusion(result)), stability.influence_table(result)]
    return Output(record, blocks)
