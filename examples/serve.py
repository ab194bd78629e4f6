"""A forking web server for a saved classifier. It needs only the `classifier` extra, and never imports TensorFlow.

python serve.py MODEL PORT
curl -d '["the water is rising"]' localhost:PORT
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from socketserver import ForkingMixIn

from gensim_classvec import ClassVecClassifier

classifier = ClassVecClassifier.load(sys.argv[1])
classifier.predict(["Warm up, once!"])  # before forking, so that the children share what this loads


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        try:
            texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status, answer = 200, classifier.top_labels(texts, 3)
        except (TypeError, ValueError) as error:
            status, answer = 400, str(error)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())


class Server(ForkingMixIn, HTTPServer):
    pass


with Server(("127.0.0.1", int(sys.argv[2])), Handler) as server:
    print(f"Serving on port {server.server_port}", flush=True)
    server.serve_forever()
