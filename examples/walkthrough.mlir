// One matmul with a schedule that gives most passes something to do. docs/walkthrough.md follows it through them.
func.func @main(%a: tensor<200x1500xf16>, %b: tensor<1500x300xf16>) -> tensor<200x300xf16> {
  %c = tile.matmul %a, %b
    schedule(<l1 = [128, 256, 256], l0 = [128, 256, 64], cores = 8, split_k = 2, pad = [none, nz, none]>)
    : tensor<200x1500xf16>, tensor<1500x300xf16> -> tensor<200x300xf16>
  return %c : tensor<200x300xf16>
}
