"""For testing an early migration on rows that today's service made."""


def add_audit_inputs(connection, audits=()):
    """Until revision 0005, each input of an audit had a row of its own."""
    connection.exec_driver_sql("CREATE TABLE audit_inputs (audit_id TEXT, batch_id TEXT)")
    for audit in audits:
        for batch_id in audit["batch_ids"]:
            connection.exec_driver_sql(f"INSERT INTO audit_inputs VALUES ('{audit['id']}', '{batch_id}')")
