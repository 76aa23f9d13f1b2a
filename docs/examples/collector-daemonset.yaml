# Set the image to one of yours that has `logvane` on its PATH, and the server's address. Then:
#   kubectl create secret generic logvane-collector --from-literal=token="$(logvane token create nodes --role agent)"
#   kubectl apply -f collector-daemonset.yaml
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: logvane-collector
spec:
  selector:
    matchLabels: { app: logvane-collector }
  template:
    metadata:
      labels: { app: logvane-collector }
    spec:
      automountServiceAccountToken: false
      tolerations:
        - operator: Exists
      containers:
        - name: collector
          image: logvane:0.1.0
          command: [logvane, collect, /var/log/pods, --state, /var/lib/logvane-collect]
          env:
            - name: LOGVANE_SERVER
              value: http://logvane:8090
            - name: LOGVANE_TOKEN
              valueFrom:
                secretKeyRef: { name: logvane-collector, key: token }
            - name: LOGVANE_HOST
              valueFrom:
                fieldRef: { fieldPath: spec.nodeName }
          resources:
            requests: { cpu: 20m, memory: 64Mi }
            limits: { memory: 256Mi }
          securityContext:
            runAsUser: 0 # The kubelet's files are root's.
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: pods, mountPath: /var/log/pods, readOnly: true }
            - { name: state, mountPath: /var/lib/logvane-collect }
      volumes:
        # Where Docker is the runtime these are links: mount /var/lib/docker/containers as well.
        - name: pods
          hostPath: { path: /var/log/pods }
        # On the node, so that the next pod goes on where this one stopped.
        - name: state
          hostPath: { path: /var/lib/logvane-collect, type: DirectoryOrCreate }
