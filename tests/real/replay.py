"""Sends the steps of a witness to the real server as a tenant, and undoes them."""

import contextlib
import copy

from manifests import put

from real import landing
from real.kube_objects import collection_of, make, path_of
from real.random_cluster import REQUIRED

METHODS = {"create": "POST", "update": "PUT", "patch": "PATCH", "delete": "DELETE"}
ACCOUNT = "system:serviceaccount:"
CONTROLLERS = {"DaemonSet": "daemon-set-controller", "ReplicaSet": "replicaset-controller"}
DAEMON_TOLERATIONS = [
    {"key": f"node.kubernetes.io/{key}", "operator": "Exists", "effect": effect}
    for effect, keys in (
        ("NoExecute", ["not-ready", "unreachable"]),
        ("NoSchedule", ["disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"]),
    )
    for key in keys
]
CACHED_KINDS = ("Namespace", "ConfigMap", "ResourceQuota")


class Stopped(Exception):
    """A step did not get through."""


class Malformed(Stopped):
    """The server found fault with the request itself, and not with what it would do."""


def controller_pod(owner, node):
    """The pod that a DaemonSet or ReplicaSet would be given for this node, if any."""
    template = copy.deepcopy(owner["spec"]["template"])
    spec, name = template["spec"], owner["metadata"]["name"]
    if owner["kind"] == "DaemonSet":
        spec["tolerations"] = spec.get("tolerations", []) + DAEMON_TOLERATIONS
        fits = landing.selects(spec, node) and landing.tolerates(spec, node, ["NoSchedule", "NoExecute"])
        if not fits or spec.get("nodeName", node["metadata"]["name"]) != node["metadata"]["name"]:
            return None
        field = {"key": "metadata.name", "operator": "In", "values": [node["metadata"]["name"]]}
        put(spec, ["affinity", "nodeAffinity", REQUIRED], {"nodeSelectorTerms": [{"matchFields": [field]}]})
    elif owner["spec"].get("replicas") == 0:
        return None
    reference = {"apiVersion": "apps/v1", "kind": owner["kind"], "name": name, "uid": "1", "controller": True}
    metadata = {key: value for key, value in template["metadata"].items() if key in ("labels", "annotations")}
    metadata |= {
        "generateName": f"{name}-",
        "namespace": owner["metadata"]["namespace"],
        "ownerReferences": [reference],
    }
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}


def path_of_step(step):
    item, subresource = step["object"], step.get("subresource")
    if subresource == "binding":
        return path_of(item | {"kind": "Pod"}) + "/binding"
    if step["verb"] == "create":
        return collection_of(item)
    return f"{path_of(item)}/{subresource}" if subresource else path_of(item)


class Trial(contextlib.ExitStack):
    """A tenant's requests. Leaving the `with` block takes back what they changed."""

    def __init__(self, server, tenant):
        super().__init__()
        self._server = server
        self._tenant = tenant

    def may(self, verb, namespace, resource, subresource="", name="", user=None):
        attributes = dict(verb=verb, namespace=namespace, resource=resource, subresource=subresource, name=name)
        groups = ["system:serviceaccounts", f"system:serviceaccounts:{user.split(':')[2]}"] if user else [self._tenant]
        spec = {"user": user or self._tenant, "groups": [*groups, "system:authenticated"]}
        review = make("SubjectAccessReview", "", spec=spec | {"resourceAttributes": attributes})
        return self._server.api("POST", collection_of(review), review)["status"]["allowed"]

    def send(self, step, dry=False):
        """The server's answer."""
        user = step.get("as")
        if user and not (user.startswith(ACCOUNT) and self._may_act_as(*user.split(":")[2:])):
            raise Stopped(f"the tenant cannot act as {user}")
        return self._send(step, user, dry)

    def send_as_controller(self, owner, pod, dry=False):
        return self._send({"verb": "create", "object": pod}, f"{ACCOUNT}kube-system:{CONTROLLERS[owner['kind']]}", dry)

    def _may_act_as(self, namespace, name):
        return self.may("impersonate", namespace, "serviceaccounts", name=name)

    def _send(self, step, user, dry):
        item, verb, path = step["object"], step["verb"], path_of_step(step)
        api = self._server.api
        before = None
        if verb != "create" and item["kind"] != "Pod" and not dry:
            before = api.send("GET", path_of(item))[1]
        who = {"Impersonate-User": user or self._tenant}
        if not user:
            who["Impersonate-Group"] = self._tenant
        query = "?fieldValidation=Strict" + ("&dryRun=All" if dry else "")
        response, answer = api.send(METHODS[verb], path + query, None if verb == "delete" else item, who)
        if response.status >= 400:
            raise self._failure(response.status, f"{verb} {path}: {answer['message']}")
        if not dry:
            self._plan_undo(verb, path, before, answer)
        return answer

    @staticmethod
    def _failure(status, message):
        # PodTolerationRestriction refuses with a bare error, which the server sends as a 500. It also drops
        # tolerations that a wider one covers, which makes an update invalid.
        if status == 403 or any(each in message for each in ("AdmissionPolicy", "whitelist", "existing toleration")):
            return Stopped(message)
        return Malformed(message) if status < 500 and status != 429 else RuntimeError(message)

    def _plan_undo(self, verb, path, before, answer):
        server = self._server
        if (before or answer)["kind"] in CACHED_KINDS:
            server.settle()
            self.callback(server.settle)
        if before:
            del before["metadata"]["resourceVersion"]
            if verb == "delete":
                self.callback(server.create, before)
            else:
                self.callback(server.api, "PUT", path, before)
        elif verb == "create" and answer["kind"] != "Status":
            self.callback(server.api.send, "DELETE", path_of(answer) + "?gracePeriodSeconds=0")


def failure_of(server, tenant, steps, nodes):
    """Why these steps put no pod on one of these nodes; None if they do."""
    pods, rejected = {}, set()

    def note(pod):
        # The kubelet judges a pod once, when it is bound.
        was_bound = pods.get(path_of(pod), {}).get("nodeName")
        pods[path_of(pod)] = pod["spec"]
        if pod["spec"].get("nodeName") and not was_bound and not any(landing.runs_on(pod["spec"], n) for n in nodes):
            rejected.add(path_of(pod))

    with Trial(server, tenant) as trial:
        try:
            for step in steps:
                answer, kind = trial.send(step), step["object"]["kind"]
                if kind == "Pod" and step["verb"] == "delete":
                    pods.pop(path_of(step["object"]), None)
                elif kind == "Pod":
                    note(answer)
                elif kind == "Binding":
                    note(server.api("GET", path_of(step["object"] | {"kind": "Pod"})))
                elif kind in CONTROLLERS:
                    made = [pod for node in nodes if (pod := controller_pod(answer, node))]
                    if made:
                        note(trial.send_as_controller(answer, made[0]))
        except Stopped as stop:
            return str(stop)
    if any(landing.runs_on(spec, node) for path, spec in pods.items() if path not in rejected for node in nodes):
        return None
    fields = ("nodeName", "nodeSelector", "affinity", "tolerations", "schedulerName", "schedulingGates")
    return f"no pod can run there: {[{key: spec[key] for key in fields if key in spec} for spec in pods.values()]}"
