# Untested on a cluster. Put your own registry before the image's name, and create the secrets:
#   kubectl create secret generic retcon --from-file=token.key --from-file=api.secret
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: retcon-rooms
spec:
  replicas: 2
  template:
    spec:
      # The API gets no host port: it is plain HTTP, for a back end inside the cluster.
      ports:
        - name: rooms
          portPolicy: Dynamic
          containerPort: 7000
          protocol: UDP
      health:
        initialDelaySeconds: 10
        periodSeconds: 5
        failureThreshold: 3
      template:
        spec:
          # A little more than drain_ms in serve.toml.
          terminationGracePeriodSeconds: 1215
          containers:
            - name: rooms
              image: retcon-rooms:1.0.0
              resources:
                requests: {cpu: "1", memory: 1Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                runAsNonRoot: true
              volumeMounts:
                - {name: secrets, mountPath: /run/secrets/retcon, readOnly: true}
          volumes:
            - name: secrets
              secret: {secretName: retcon}
