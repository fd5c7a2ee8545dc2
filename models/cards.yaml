# The card detector: YOLOv8-OBB, slimmed for a laptop's CPU.
nc: 1
reg_max: 8  # reaches 112 px from a cell; larger cards are found in a shrunken picture
activation: torch.nn.ReLU(inplace=True)  # ONNX Runtime folds it into the convolution, unlike SiLU

backbone:
  - [-1, 1, Conv, [16, 3, 2]]
  - [-1, 1, Conv, [24, 3, 2]]
  - [-1, 1, Bottleneck, [24]]
  - [-1, 1, Conv, [48, 3, 2]]
  - [-1, 2, C2f, [48, True]]  # 4: stride 8
  - [-1, 1, Conv, [96, 3, 2]]
  - [-1, 2, C2f, [96, True]]  # 6: stride 16
  - [-1, 1, Conv, [96, 3, 2]]
  - [-1, 1, C2f, [96, True]]  # 8: stride 32, for context only

head:
  - [-1, 1, nn.Upsample, [None, 2, nearest]]
  - [[-1, 6], 1, Concat, [1]]
  - [-1, 1, C2f, [64]]  # 11: stride 16
  - [-1, 1, nn.Upsample, [None, 2, nearest]]
  - [[-1, 4], 1, Concat, [1]]
  - [-1, 1, C2f, [32]]  # 14: stride 8
  - [[14, 11], 1, OBB, [nc, 1]]
