"""The lab manifest and the metric definitions, as the catalog serves them."""

from typing import Any

from pydantic import Field

from glassnet.core.definition import Model
from glassnet.core.runs.metrics import METRICS, MetricFormat

from ..i18n import translate
from ..labs import LABS, Lab


class EditableSettingEntry(Model):
    paths: list[str] = Field(description="Spec paths. The setting applies to a spec that has the first.")
    label: str


class LabEntry(Model):
    path: str
    title: str
    page_name: str = Field(description="The name of the lab's template and script.")
    script_package: str | None = Field(description="The front-end package whose `index.ts` serves this lab.")
    kind: str | None = Field(description="The spec kind of one run. Null if the lab trains nothing.")
    default_spec: dict[str, Any] = Field(description="Fields that override the defaults of `kind`.")
    panels: list[str]
    goal_metrics: list[str] = Field(description="The metrics that an assignment's goal can measure.")
    editable_settings: list[EditableSettingEntry] = Field(description="What an assignment can unlock.")


class MetricEntry(Model):
    label: str
    is_higher_better: bool
    format: MetricFormat = Field(description="A `percent` value is a fraction between 0 and 1.")
    default_goal: float | None = Field(description="The bound that a new assignment suggests.")
    available_with: str | None = Field(
        description="This metric can get a value later if a run reports the metric named here."
    )


def list_lab_entries(language: str) -> list[LabEntry]:
    return [_build_lab_entry(lab, language) for lab in LABS]


def get_metric_entries(language: str) -> dict[str, MetricEntry]:
    return {
        name: MetricEntry(
            label=translate(metric.label, language),
            is_higher_better=metric.is_higher_better,
            format=metric.format,
            default_goal=metric.default_goal,
            available_with=metric.available_with,
        )
        for name, metric in METRICS.items()
    }


def _build_lab_entry(lab: Lab, language: str) -> LabEntry:
    return LabEntry(
        path=lab.path,
        title=translate(lab.title, language),
        page_name=lab.page_name,
        script_package=lab.script_package,
        kind=lab.kind,
        default_spec=dict(lab.default_spec),
        panels=lab.list_panels(),
        goal_metrics=list(lab.goal_metrics),
        editable_settings=[
            EditableSettingEntry(paths=list(setting.paths), label=translate(setting.label, language))
            for setting in lab.list_editable_settings()
        ],
    )
