"""The events that AWS sends to handlers."""

import base64


def gateway_event(request, added_headers):
    """An HTTP API's payload, version 2.0."""
    host, path = "abc123.execute-api.us-east-1.amazonaws.com", request.url.raw_path.decode().partition("?")[0]
    http = {"method": request.method, "path": path, "protocol": "HTTP/1.1", "sourceIp": "192.0.2.200"}
    return {
        "version": "2.0",
        "routeKey": "$default",
        "rawPath": path,
        "rawQueryString": request.url.query.decode(),
        "headers": {**request.headers, "host": host, "x-forwarded-proto": "https", **added_headers},
        "requestContext": {"domainName": host, "http": http, "requestId": "id", "stage": "$default"},
        "body": base64.b64encode(request.read()).decode(),
        "isBase64Encoded": True,
    }


def sqs_event(*bodies):
    record = {"receiptHandle": "handle", "attributes": {"ApproximateReceiveCount": "1"}, "eventSource": "aws:sqs"}
    return {"Records": [record | {"messageId": f"m{index}", "body": body} for index, body in enumerate(bodies)]}
