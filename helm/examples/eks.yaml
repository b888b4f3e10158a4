# Amazon EKS. NOT TESTED: check it against your cluster. It assumes:
#
# - A node group for roomd in public subnets that give each node a public address, with
#   the label pool=rooms and the taint pool=rooms:NoSchedule.
# - That group's security group takes UDP from anywhere, and all TCP from the cluster:
#     aws ec2 authorize-security-group-ingress --group-id GROUP --protocol udp --port 7000-7099 --cidr 0.0.0.0/0
#   Dual-stack nodes advertise their IPv6 address too, so open the same ports to ::/0.
# - The AWS Load Balancer Controller, the EBS CSI driver with a class named gp3,
#   metrics-server, and something that adds nodes.
# - This label on the namespace before you install, or an upgrade stops the old gateways
#   before the load balancer has taken the new ones:
#     kubectl label namespace tickyard elbv2.k8s.aws/pod-readiness-gate-inject=enabled
image:
  repository: 111122223333.dkr.ecr.eu-west-1.amazonaws.com/game
  tag: v1

spreadOver: [kubernetes.io/hostname, topology.kubernetes.io/zone]

gateway:
  autoscaling: {enabled: true}
  stopDelaySeconds: 120 # a network load balancer is slow to add and to remove a target
  service:
    port: 443
    annotations:
      service.beta.kubernetes.io/aws-load-balancer-type: external
      service.beta.kubernetes.io/aws-load-balancer-scheme: internet-facing
      service.beta.kubernetes.io/aws-load-balancer-nlb-target-type: ip
      service.beta.kubernetes.io/aws-load-balancer-ssl-cert: arn:aws:acm:eu-west-1:111122223333:certificate/YOURS
      # Gateways ping their WebSockets, so the idle timeout of 350 s needs no change.
      service.beta.kubernetes.io/aws-load-balancer-target-group-attributes: preserve_client_ip.enabled=true,deregistration_delay.timeout_seconds=120

roomd:
  nodeSelector: {pool: rooms}
  tolerations:
    - {key: pool, value: rooms, effect: NoSchedule}
  resources:
    requests: {cpu: 1, memory: 512Mi}

redis:
  persistence: {storageClass: gp3} # a volume keeps Redis in one zone

# networkPolicy:
#   nodeCIDRs: [CIDR] # the subnets of that node group
