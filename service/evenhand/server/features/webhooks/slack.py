"""A message as Slack's incoming webhooks take it, and those of chat tools that copy them."""

import html

from evenhand.core.wording.phrases import counted, quoted
from evenhand.schemas.webhook import Message

HAPPENED = {
    "audit.succeeded": "has been audited",
    "audit.failed": "could not be audited",
    "monitor.alerting": "is alerting",
    "monitor.recovered": "has recovered",
    "monitor.no_data": "has no data to judge",
    "monitor.error": "could not run",
}
MOST_CHECKS = 5


def as_slack(message: Message) -> dict[str, object]:
    data = message.data
    who = f"The model {quoted(data.model)}" if data.model else "A model"
    if message.type.startswith("monitor."):
        who = f"The monitor {quoted(data.monitor_name or data.model or '')}"
    outcome = f" The error is {data.error_code}." if data.error_code else f" The verdict is {data.verdict or 'none'}."
    lines = [f"{'This is a test. ' * data.test}{who} {HAPPENED[message.type]}.{outcome}"]
    lines += [f"• {check.sentence}" for check in data.checks[:MOST_CHECKS]]
    if len(data.checks) > MOST_CHECKS:
        lines.append(f"• And {counted(len(data.checks) - MOST_CHECKS, 'more check')}.")
    # Slack reads <…> as a link or a mention, and other tools read @name as one.
    text = html.escape("\n".join(lines), quote=False).replace("@", "@\u200b").replace("](", "]\u200b(")
    return {"text": f"{text}\n{data.link or data.audit_id}", "mrkdwn": False}
