# Burns in one node. The script burn-in, beside this file, fills in the names between @ signs.
apiVersion: batch/v1
kind: Job
metadata:
  name: "@NAME@"
  labels:
    app.kubernetes.io/name: vramwalk
  annotations:
    vramwalk/node: "@NODE@"
spec:
  # A second try could pass, and hide the failure.
  backoffLimit: 0
  activeDeadlineSeconds: @DEADLINE@
  template:
    metadata:
      labels:
        app.kubernetes.io/name: vramwalk
    spec:
      restartPolicy: Never
      runtimeClassName: @RUNTIME_CLASS@
      automountServiceAccountToken: false
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchFields:
                  - {key: metadata.name, operator: In, values: ["@NODE@"]}
      tolerations:
        - {key: "@VENDOR@.com/gpu", operator: Exists, effect: NoSchedule}
        # A node is often cordoned until it has passed.
        - {key: node.kubernetes.io/unschedulable, operator: Exists, effect: NoSchedule}
      containers:
        - name: vramwalk
          image: "@IMAGE@"
          command: [/usr/local/bin/vramwalk-job]
          args: [burn-in, --duration, "@MINUTES@m", --expect-gpus, "@GPUS@", --min-coverage, 90%]
          env:
            - name: VRAMWALK_NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits:
              "@VENDOR@.com/gpu": @GPUS@
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
