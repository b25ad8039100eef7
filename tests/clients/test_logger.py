import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import numpy as np

import evenhand
from tests.support.examples import SMALL_SPEC
from tests.support.waiting import free_port


def rows_in_window(api):
    return api.audit(spec=SMALL_SPEC, window={"model": "m"})["result"]["data"]["rows"]


def test_it_flushes_on_close_and_counts_what_it_cannot_send(client, sqlite_api):
    with client.logger("m", flush_seconds=600) as logger:
        for row in ({"g": "a", "h": np.int64(1)}, "no row", None, {"g": "b", "h": 0}):
            logger.log(row)
    logger.log({"g": "after closing", "h": 1})
    assert (logger.sent, logger.dropped, rows_in_window(sqlite_api)) == (2, 3, 2)


def test_with_no_service_it_keeps_what_its_buffer_holds_and_raises_nothing():
    with evenhand.Client(f"http://127.0.0.1:{free_port()}") as client:
        logger = client.logger("m", buffer_rows=3)
        for _ in range(5):
            logger.log({"g": "a"})
        assert logger.dropped == 2
        logger.close(timeout=0.2)
    assert (logger.sent, logger.dropped) == (0, 5)


def test_rows_whose_answer_was_lost_are_sent_again_and_not_doubled(sqlite_api):
    class LosesTheFirstAnswer(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            headers = {name: self.headers[name] for name in ("Authorization", "Idempotency-Key")}
            answers.append(httpx.post(sqlite_api.url + self.path, content=body, headers=headers, trust_env=False))
            if len(answers) > 1:
                self.send_response(answers[-1].status_code)
                self.end_headers()
                self.wfile.write(answers[-1].content)

    answers = []
    with ThreadingHTTPServer(("127.0.0.1", 0), LosesTheFirstAnswer) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        with (
            evenhand.Client(f"http://127.0.0.1:{proxy.server_port}", sqlite_api.key) as client,
            client.logger("m") as logger,
        ):
            logger.log({"g": "a", "h": 1})
        proxy.shutdown()
    assert [answer.status_code for answer in answers] == [200, 200]
    assert (logger.sent, logger.dropped, rows_in_window(sqlite_api)) == (1, 0, 1)
