//! The shapes of the Kubernetes types that a resource passes through to its children, with the
//! limits that the API server puts on their single values.

use super::{BOOL, Field, INT32, INT64, OPAQUE, QUANTITY, Shape, TEXT, field, list, map, object};
use crate::syntax::{cidr, names};

const LABEL_KEY: Shape = TEXT.syntax(&names::LABEL_KEY);
const LABEL_VALUE: Shape = TEXT.syntax(&names::LABEL_VALUE);
const PATH_SEGMENT: Shape = TEXT.syntax(&names::PATH_SEGMENT);
const ID: Shape = INT64.range(0, i32::MAX as i64);

pub(crate) const LABELS: Shape = map(&LABEL_VALUE).syntax(&names::LABEL_KEY);
pub(crate) const ANNOTATIONS: Shape = map(&TEXT).syntax(&names::ANNOTATION_KEY);

pub(crate) const METADATA: Shape = object(&[
    field("name", TEXT, "The name, unique in its namespace."),
    field(
        "generateName",
        TEXT,
        "A prefix from which the API server makes up a name.",
    ),
    field(
        "namespace",
        TEXT,
        "The namespace. Without one, kubectl chooses it.",
    ),
    field(
        "labels",
        LABELS,
        "Labels of this resource. Its children don't inherit them.",
    ),
    field("annotations", ANNOTATIONS, "Annotations of this resource."),
    field(
        "finalizers",
        list(&LABEL_KEY),
        "Controllers that must agree before this resource is deleted.",
    ),
    field(
        "ownerReferences",
        list(&OWNER),
        "Objects with which this resource is deleted.",
    ),
    stored("uid"),
    stored("resourceVersion"),
    stored("generation"),
    stored("creationTimestamp"),
    stored("deletionTimestamp"),
    stored("deletionGracePeriodSeconds"),
    stored("managedFields"),
    stored("selfLink"),
]);

const OWNER: Shape = object(&[
    field("apiVersion", TEXT.required(), "The owner's API version."),
    field("kind", TEXT.required(), "The owner's kind."),
    field("name", TEXT.required(), "The owner's name."),
    field("uid", TEXT.required(), "The owner's uid."),
    field(
        "controller",
        BOOL,
        "Whether the owner manages this resource.",
    ),
    field(
        "blockOwnerDeletion",
        BOOL,
        "Whether the owner's deletion waits for this resource's.",
    ),
]);

const fn stored(name: &'static str) -> Field {
    field(name, OPAQUE, "Kept by Kubernetes and its controllers.")
}

pub(crate) const SECRET_REFERENCE: Shape = object(&[field(
    "name",
    TEXT.syntax(&names::SUBDOMAIN),
    "The name of a Secret in the same namespace.",
)]);

pub(crate) const RESOURCES: Shape = object(&[
    field(
        "requests",
        map(&QUANTITY),
        "What the scheduler reserves, such as `cpu: 100m` and `memory: 128Mi`.",
    ),
    field(
        "limits",
        map(&QUANTITY),
        "What the container may use at most. Above its memory limit it is killed.",
    ),
    field(
        "claims",
        list(&CLAIM),
        "Dynamic resource claims. A cache's pod has none to name.",
    ),
]);

const CLAIM: Shape = object(&[
    field("name", TEXT.required(), "The name of a claim of the pod."),
    field("request", TEXT, "One request of that claim."),
]);

pub(crate) const LABEL_SELECTOR: Shape = object(&[
    field("matchLabels", LABELS, "Labels that must all be present."),
    field(
        "matchExpressions",
        list(&LABEL_REQUIREMENT),
        "Conditions on labels that must all hold.",
    ),
]);

const LABEL_REQUIREMENT: Shape = object(&[
    field("key", LABEL_KEY.required(), "The label."),
    field(
        "operator",
        TEXT.one_of(&["In", "NotIn", "Exists", "DoesNotExist"])
            .required(),
        "How it is compared.",
    ),
    field("values", list(&LABEL_VALUE), "The values for In and NotIn."),
]);

pub(crate) const SPREAD_CONSTRAINT: Shape = object(&[
    field(
        "maxSkew",
        INT32.at_least(1).required(),
        "How many more pods one domain may have than another.",
    ),
    field(
        "topologyKey",
        TEXT.required(),
        "The node label that names a domain, such as `topology.kubernetes.io/zone`.",
    ),
    field(
        "whenUnsatisfiable",
        TEXT.one_of(&["DoNotSchedule", "ScheduleAnyway"]).required(),
        "Whether a pod that would exceed the skew waits or is placed anyway.",
    ),
    field(
        "labelSelector",
        LABEL_SELECTOR,
        "The pods that are counted. It should select this cache's.",
    ),
    field(
        "matchLabelKeys",
        list(&LABEL_KEY),
        "Count only pods that share these labels with the new one.",
    ),
    field(
        "minDomains",
        INT32.at_least(1),
        "The fewest domains to spread over. Only with DoNotSchedule.",
    ),
    field(
        "nodeAffinityPolicy",
        NODE_POLICY,
        "Whether nodes outside the pod's affinity are left out of the count.",
    ),
    field(
        "nodeTaintsPolicy",
        NODE_POLICY,
        "Whether nodes with taints that aren't tolerated are left out.",
    ),
]);

const NODE_POLICY: Shape = TEXT.one_of(&["Honor", "Ignore"]);

pub(crate) const TOLERATION: Shape = object(&[
    field(
        "key",
        TEXT.syntax(&names::LABEL_KEY_OR_EMPTY),
        "The taint's key. With Exists, no key means every taint.",
    ),
    field(
        "operator",
        TEXT.one_of(&["Equal", "Exists", ""]),
        "Whether the taint's value must match. Equal if absent.",
    ),
    field("value", LABEL_VALUE, "The taint's value, for Equal."),
    field(
        "effect",
        TEXT.one_of(&["NoSchedule", "PreferNoSchedule", "NoExecute", ""]),
        "The taint's effect. Every effect if absent.",
    ),
    field(
        "tolerationSeconds",
        INT64,
        "How long a pod stays on a node with a NoExecute taint.",
    ),
]);

pub(crate) const NODE_AFFINITY: Shape = object(&[
    field(
        "requiredDuringSchedulingIgnoredDuringExecution",
        object(&[field(
            "nodeSelectorTerms",
            list(&NODE_TERM).required(),
            "A node must match one of these.",
        )]),
        "The nodes that a pod may run on.",
    ),
    field(
        "preferredDuringSchedulingIgnoredDuringExecution",
        list(&object(&[
            field(
                "weight",
                INT32.range(1, 100).required(),
                "How much a match counts.",
            ),
            field("preference", NODE_TERM.required(), "The nodes to prefer."),
        ])),
        "The nodes that the scheduler tries first.",
    ),
]);

const NODE_TERM: Shape = object(&[
    field(
        "matchExpressions",
        list(&object(&[
            field("key", LABEL_KEY.required(), "The node's label."),
            field(
                "operator",
                TEXT.one_of(&["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"])
                    .required(),
                "How it is compared.",
            ),
            field(
                "values",
                list(&TEXT),
                "The values for In and NotIn, or one integer for Gt and Lt.",
            ),
        ])),
        "Conditions on a node's labels that must all hold.",
    ),
    field(
        "matchFields",
        list(&object(&[
            field(
                "key",
                TEXT.one_of(&["metadata.name"]).required(),
                "The node's field.",
            ),
            field(
                "operator",
                TEXT.one_of(&["In", "NotIn"]).required(),
                "How it is compared.",
            ),
            field(
                "values",
                list(&TEXT.syntax(&names::SUBDOMAIN)),
                "The name of one node.",
            ),
        ])),
        "Conditions on a node's name that must all hold.",
    ),
]);

pub(crate) const NETWORK_PEER: Shape = object(&[
    field(
        "podSelector",
        LABEL_SELECTOR,
        "Pods, in the cache's namespace unless namespaceSelector is set. Empty means all.",
    ),
    field(
        "namespaceSelector",
        LABEL_SELECTOR,
        "Namespaces. Empty means all.",
    ),
    field(
        "ipBlock",
        object(&[
            field(
                "cidr",
                TEXT.syntax(&cidr::CIDR).required(),
                "A range of addresses, such as `10.0.0.0/16`.",
            ),
            field(
                "except",
                list(&TEXT.syntax(&cidr::CIDR)),
                "Smaller ranges inside it that stay shut out.",
            ),
        ]),
        "Addresses. It can't share an entry with the selectors.",
    ),
]);

const RUN_AS_USER: Field = field(
    "runAsUser",
    ID,
    "The user id. The official image's is 11211.",
);
const RUN_AS_GROUP: Field = field("runAsGroup", ID, "The group id.");
const RUN_AS_NON_ROOT: Field = field(
    "runAsNonRoot",
    BOOL,
    "Refuse to start as root. Set runAsUser with it.",
);
const SECCOMP: Field = field("seccompProfile", PROFILE, "The filter on system calls.");
const APP_ARMOR: Field = field("appArmorProfile", PROFILE, "The AppArmor profile.");

const PROFILE: Shape = object(&[
    field(
        "type",
        TEXT.one_of(&["RuntimeDefault", "Localhost", "Unconfined"])
            .required(),
        "Where the profile comes from.",
    ),
    field(
        "localhostProfile",
        TEXT,
        "The profile on the node, for Localhost.",
    ),
]);

const SE_LINUX: Field = field(
    "seLinuxOptions",
    object(&[
        field("user", TEXT, "The SELinux user."),
        field("role", TEXT, "The SELinux role."),
        field("type", TEXT, "The SELinux type."),
        field("level", TEXT, "The SELinux level."),
    ]),
    "The SELinux label.",
);

const WINDOWS: Field = field(
    "windowsOptions",
    object(&[
        field(
            "gmsaCredentialSpecName",
            TEXT.syntax(&names::SUBDOMAIN),
            "The name of a GMSA credential spec.",
        ),
        field("gmsaCredentialSpec", TEXT, "The content of that spec."),
        field(
            "runAsUserName",
            TEXT.syntax(&names::WINDOWS_USER),
            "The Windows user.",
        ),
        field(
            "hostProcess",
            BOOL,
            "Run on the host. It needs the host's network, which a cache doesn't use.",
        ),
    ]),
    "Settings for Windows nodes.",
);

pub(crate) const POD_SECURITY_CONTEXT: Shape = object(&[
    RUN_AS_NON_ROOT,
    RUN_AS_USER,
    RUN_AS_GROUP,
    field("fsGroup", ID, "The group that owns mounted volumes."),
    field(
        "fsGroupChangePolicy",
        TEXT.one_of(&["OnRootMismatch", "Always"]),
        "When volumes are given to that group.",
    ),
    field(
        "supplementalGroups",
        list(&ID),
        "More groups for the processes.",
    ),
    field(
        "supplementalGroupsPolicy",
        TEXT.one_of(&["Merge", "Strict"]),
        "Whether the image's groups are added.",
    ),
    SECCOMP,
    APP_ARMOR,
    SE_LINUX,
    field(
        "seLinuxChangePolicy",
        TEXT.one_of(&["Recursive", "MountOption"]),
        "How volumes get the SELinux label.",
    ),
    field(
        "sysctls",
        list(&object(&[
            field(
                "name",
                TEXT.syntax(&names::SYSCTL).required(),
                "The kernel parameter.",
            ),
            field("value", TEXT.required(), "Its value."),
        ])),
        "Kernel parameters for the pod.",
    ),
    WINDOWS,
]);

pub(crate) const CONTAINER_SECURITY_CONTEXT: Shape = object(&[
    field(
        "allowPrivilegeEscalation",
        BOOL,
        "Whether a process can gain more rights than its parent.",
    ),
    field("readOnlyRootFilesystem", BOOL, "Mount the image read-only."),
    field(
        "capabilities",
        object(&[
            field("drop", list(&TEXT), "Capabilities to take away, or ALL."),
            field("add", list(&TEXT), "Capabilities to grant."),
        ]),
        "Linux capabilities.",
    ),
    RUN_AS_NON_ROOT,
    RUN_AS_USER,
    RUN_AS_GROUP,
    field("privileged", BOOL, "Run with every right of the host."),
    field(
        "procMount",
        TEXT.one_of(&["Default", "Unmasked"]),
        "How much of /proc is visible.",
    ),
    SECCOMP,
    APP_ARMOR,
    SE_LINUX,
    WINDOWS,
]);

pub(crate) const METRIC: Shape = object(&[
    field(
        "type",
        TEXT.one_of(&[
            "Resource",
            "ContainerResource",
            "Pods",
            "Object",
            "External",
        ])
        .required(),
        "Which one of the other fields describes the metric.",
    ),
    field(
        "resource",
        object(&[RESOURCE_NAME, TARGET]),
        "CPU or memory, summed over a pod's containers.",
    ),
    field(
        "containerResource",
        object(&[
            RESOURCE_NAME,
            field(
                "container",
                TEXT.syntax(&names::LABEL).required(),
                "`memcached` or `exporter`.",
            ),
            TARGET,
        ]),
        "CPU or memory of one container.",
    ),
    field(
        "pods",
        object(&[METRIC_ID, TARGET]),
        "A custom metric of each pod.",
    ),
    field(
        "object",
        object(&[
            field(
                "describedObject",
                object(&[
                    field(
                        "apiVersion",
                        TEXT.syntax(&names::API_VERSION),
                        "Its API version.",
                    ),
                    field("kind", PATH_SEGMENT.required(), "Its kind."),
                    field("name", PATH_SEGMENT.required(), "Its name."),
                ])
                .required(),
                "The object that the metric describes.",
            ),
            METRIC_ID,
            TARGET,
        ]),
        "A custom metric of another object.",
    ),
    field(
        "external",
        object(&[METRIC_ID, TARGET]),
        "A metric from outside the cluster.",
    ),
]);

const RESOURCE_NAME: Field = field("name", TEXT.required(), "`cpu` or `memory`.");

const METRIC_ID: Field = field(
    "metric",
    object(&[
        field("name", PATH_SEGMENT.required(), "Its name."),
        field("selector", LABEL_SELECTOR, "Narrows it by its labels."),
    ])
    .required(),
    "The metric.",
);

const TARGET: Field = field(
    "target",
    object(&[
        field(
            "type",
            TEXT.one_of(&["Utilization", "AverageValue", "Value"])
                .required(),
            "Which one of the other fields is the target.",
        ),
        field(
            "averageUtilization",
            INT32.at_least(1),
            "A percentage of the request, averaged over the pods.",
        ),
        field("averageValue", QUANTITY, "A value for each pod."),
        field("value", QUANTITY, "A value for the whole cache."),
    ])
    .required(),
    "The level that the autoscaler steers towards.",
);

pub(crate) const SCALING_BEHAVIOR: Shape = object(&[
    field("scaleUp", SCALING_RULES, "How fast pods are added."),
    field(
        "scaleDown",
        SCALING_RULES,
        "How fast pods are removed, and their items with them.",
    ),
]);

const SCALING_RULES: Shape = object(&[
    field(
        "stabilizationWindowSeconds",
        INT32.range(0, 3600),
        "How long a need must last before it is acted on.",
    ),
    field(
        "selectPolicy",
        TEXT.one_of(&["Max", "Min", "Disabled"]),
        "Which of several policies wins.",
    ),
    field(
        "policies",
        list(&object(&[
            field(
                "type",
                TEXT.one_of(&["Pods", "Percent"]).required(),
                "The unit of the value.",
            ),
            field(
                "value",
                INT32.at_least(1).required(),
                "The largest change in one period.",
            ),
            field(
                "periodSeconds",
                INT32.range(1, 1800).required(),
                "The length of the period.",
            ),
        ])),
        "Limits on the rate of change.",
    ),
    field(
        "tolerance",
        QUANTITY,
        "How far a metric may stray from its target, such as `50m` for 5%.",
    ),
]);

/// One item of `status.conditions`.
pub(crate) const CONDITION: Shape = object(&[
    field("type", TEXT.required(), "What the condition is about."),
    field(
        "status",
        TEXT.one_of(&["True", "False", "Unknown"])
            .in_crd()
            .required(),
        "Whether it holds.",
    ),
    field("reason", TEXT.required(), "Why, as one word."),
    field("message", TEXT.required(), "Why, for people."),
    field(
        "lastTransitionTime",
        TEXT.required(),
        "When the status last changed.",
    ),
    field(
        "observedGeneration",
        INT64,
        "The generation that it describes.",
    ),
]);
