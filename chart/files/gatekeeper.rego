package memwarden

# Gatekeeper caches answers by key, so the key holds the whole input.
key := json.marshal({
	"object": input.review.object,
	"oldObject": object.get(input.review, "oldObject", null),
})

response := external_data({"provider": input.parameters.provider, "keys": [key]}) {
	object.get(input.review, "operation", "") != "DELETE"
}

violation[{"msg": msg}] {
	msg := response.responses[_][1][input.parameters.report][_]
}

# No verdict is a refusal. The status code can't tell: it is 0 for an answer from the cache.
violation[{"msg": msg}] {
	input.parameters.report == "errors"
	failure := failures[_]
	msg := sprintf("the Memwarden operator gave no verdict: %v", [failure])
}

failures[failure] {
	failure := response.errors[_][1]
}

failures[failure] {
	failure := response.system_error
	failure != ""
}
