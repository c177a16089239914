#map = affine_map<(d0) -> (d0)>
#map1 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map2 = affine_map<(d0, d1, d2, d3) -> (d1, 0, 0)>
#map3 = affine_map<(d0, d1) -> (d0, d1)>
#map4 = affine_map<(d0, d1) -> (d1)>
module {
  func.func @main(%arg0: tensor<2x3x6x6xf16>) -> tensor<2x10xf16> {
    %cst = arith.constant 0.000000e+00 : f16
    %cst_0 = arith.constant 0.000000e+00 : f32
    %cst_1 = arith.constant 1.000000e+00 : f32
    %cst_2 = arith.constant dense_resource<torch_tensor_10_torch.float16> : tensor<10xf16>
    %cst_3 = arith.constant dense_resource<torch_tensor_10_144_torch.float16> : tensor<10x144xf16>
    %cst_4 = arith.constant dense_resource<torch_tensor_4_torch.float16> : tensor<4xf16>
    %cst_5 = arith.constant dense_resource<torch_tensor_4_8_1_1_torch.float16> : tensor<4x8x1x1xf16>
    %cst_6 = arith.constant dense_resource<torch_tensor_8_torch.float16_4> : tensor<8xf16>
    %cst_7 = arith.constant dense_resource<torch_tensor_8_torch.float16_3> : tensor<8xf16>
    %cst_8 = arith.constant 1.000000e-05 : f64
    %cst_9 = arith.constant dense_resource<torch_tensor_8_torch.float16_2> : tensor<8xf16>
    %cst_10 = arith.constant dense_resource<torch_tensor_8_torch.float16_1> : tensor<8xf16>
    %cst_11 = arith.constant dense_resource<torch_tensor_8_3_3_3_torch.float16> : tensor<8x3x3x3xf16>
    %cst_12 = arith.constant dense_resource<torch_tensor_8_torch.float16> : tensor<8xf16>
    %padded = tensor.pad %arg0 low[0, 0, 1, 1] high[0, 0, 1, 1] {
    ^bb0(%arg1: index, %arg2: index, %arg3: index, %arg4: index):
      tensor.yield %cst : f16
    } : tensor<2x3x6x6xf16> to tensor<2x3x8x8xf16>
    %0 = tensor.empty() : tensor<2x8x6x6xf32>
    %1 = tensor.empty() : tensor<8xf32>
    %2 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%cst_12 : tensor<8xf16>) outs(%1 : tensor<8xf32>) {
    ^bb0(%in: f16, %out: f32):
      %36 = arith.extf %in : f16 to f32
      linalg.yield %36 : f32
    } -> tensor<8xf32>
    %broadcasted = linalg.broadcast ins(%2 : tensor<8xf32>) outs(%0 : tensor<2x8x6x6xf32>) dimensions = [0, 2, 3] 
    %3 = linalg.conv_2d_nchw_fchw {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>} ins(%padded, %cst_11 : tensor<2x3x8x8xf16>, tensor<8x3x3x3xf16>) outs(%broadcasted : tensor<2x8x6x6xf32>) -> tensor<2x8x6x6xf32>
    %4 = tensor.empty() : tensor<2x8x6x6xf16>
    %5 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%3 : tensor<2x8x6x6xf32>) outs(%4 : tensor<2x8x6x6xf16>) {
    ^bb0(%in: f32, %out: f16):
      %36 = arith.truncf %in : f32 to f16
      linalg.yield %36 : f16
    } -> tensor<2x8x6x6xf16>
    %6 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%cst_10 : tensor<8xf16>) outs(%1 : tensor<8xf32>) {
    ^bb0(%in: f16, %out: f32):
      %36 = arith.extf %in : f16 to f32
      linalg.yield %36 : f32
    } -> tensor<8xf32>
    %7 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%cst_9 : tensor<8xf16>) outs(%1 : tensor<8xf32>) {
    ^bb0(%in: f16, %out: f32):
      %36 = arith.extf %in : f16 to f32
      linalg.yield %36 : f32
    } -> tensor<8xf32>
    %8 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%7 : tensor<8xf32>) outs(%1 : tensor<8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %36 = arith.truncf %cst_8 : f64 to f32
      %37 = arith.addf %in, %36 : f32
      linalg.yield %37 : f32
    } -> tensor<8xf32>
    %9 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%8 : tensor<8xf32>) outs(%1 : tensor<8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %36 = math.sqrt %in : f32
      linalg.yield %36 : f32
    } -> tensor<8xf32>
    %10 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%9 : tensor<8xf32>) outs(%1 : tensor<8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %36 = arith.cmpf one, %in, %cst_0 : f32
      cf.assert %36, "unimplemented: tensor with zero element"
      %37 = arith.divf %cst_1, %in : f32
      linalg.yield %37 : f32
    } -> tensor<8xf32>
    %expanded = tensor.expand_shape %6 [[0, 1, 2]] output_shape [8, 1, 1] : tensor<8xf32> into tensor<8x1x1xf32>
    %expanded_13 = tensor.expand_shape %10 [[0, 1, 2]] output_shape [8, 1, 1] : tensor<8xf32> into tensor<8x1x1xf32>
    %11 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%5, %expanded : tensor<2x8x6x6xf16>, tensor<8x1x1xf32>) outs(%0 : tensor<2x8x6x6xf32>) {
    ^bb0(%in: f16, %in_17: f32, %out: f32):
      %36 = arith.extf %in : f16 to f32
      %37 = arith.subf %36, %in_17 : f32
      linalg.yield %37 : f32
    } -> tensor<2x8x6x6xf32>
    %12 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%11, %expanded_13 : tensor<2x8x6x6xf32>, tensor<8x1x1xf32>) outs(%0 : tensor<2x8x6x6xf32>) {
    ^bb0(%in: f32, %in_17: f32, %out: f32):
      %36 = arith.mulf %in, %in_17 : f32
      linalg.yield %36 : f32
    } -> tensor<2x8x6x6xf32>
    %expanded_14 = tensor.expand_shape %cst_7 [[0, 1, 2]] output_shape [8, 1, 1] : tensor<8xf16> into tensor<8x1x1xf16>
    %13 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%12, %expanded_14 : tensor<2x8x6x6xf32>, tensor<8x1x1xf16>) outs(%0 : tensor<2x8x6x6xf32>) {
    ^bb0(%in: f32, %in_17: f16, %out: f32):
      %36 = arith.extf %in_17 : f16 to f32
      %37 = arith.mulf %in, %36 : f32
      linalg.yield %37 : f32
    } -> tensor<2x8x6x6xf32>
    %expanded_15 = tensor.expand_shape %cst_6 [[0, 1, 2]] output_shape [8, 1, 1] : tensor<8xf16> into tensor<8x1x1xf16>
    %14 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%13, %expanded_15 : tensor<2x8x6x6xf32>, tensor<8x1x1xf16>) outs(%0 : tensor<2x8x6x6xf32>) {
    ^bb0(%in: f32, %in_17: f16, %out: f32):
      %36 = arith.extf %in_17 : f16 to f32
      %37 = arith.addf %in, %36 : f32
      linalg.yield %37 : f32
    } -> tensor<2x8x6x6xf32>
    %15 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%14 : tensor<2x8x6x6xf32>) outs(%4 : tensor<2x8x6x6xf16>) {
    ^bb0(%in: f32, %out: f16):
      %36 = arith.truncf %in : f32 to f16
      linalg.yield %36 : f16
    } -> tensor<2x8x6x6xf16>
    %16 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%15 : tensor<2x8x6x6xf16>) outs(%4 : tensor<2x8x6x6xf16>) {
    ^bb0(%in: f16, %out: f16):
      %36 = arith.cmpf ugt, %in, %cst : f16
      %37 = arith.select %36, %in, %cst : f16
      linalg.yield %37 : f16
    } -> tensor<2x8x6x6xf16>
    %17 = tensor.empty() : tensor<2x4x6x6xf32>
    %18 = tensor.empty() : tensor<4xf32>
    %19 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%cst_4 : tensor<4xf16>) outs(%18 : tensor<4xf32>) {
    ^bb0(%in: f16, %out: f32):
      %36 = arith.extf %in : f16 to f32
      linalg.yield %36 : f32
    } -> tensor<4xf32>
    %broadcasted_16 = linalg.broadcast ins(%19 : tensor<4xf32>) outs(%17 : tensor<2x4x6x6xf32>) dimensions = [0, 2, 3] 
    %20 = linalg.conv_2d_nchw_fchw {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>} ins(%16, %cst_5 : tensor<2x8x6x6xf16>, tensor<4x8x1x1xf16>) outs(%broadcasted_16 : tensor<2x4x6x6xf32>) -> tensor<2x4x6x6xf32>
    %21 = tensor.empty() : tensor<2x4x6x6xf16>
    %22 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%20 : tensor<2x4x6x6xf32>) outs(%21 : tensor<2x4x6x6xf16>) {
    ^bb0(%in: f32, %out: f16):
      %36 = arith.truncf %in : f32 to f16
      linalg.yield %36 : f16
    } -> tensor<2x4x6x6xf16>
    %collapsed = tensor.collapse_shape %22 [[0], [1, 2, 3]] : tensor<2x4x6x6xf16> into tensor<2x144xf16>
    %23 = tensor.empty() : tensor<144x10xf16>
    %transposed = linalg.transpose ins(%cst_3 : tensor<10x144xf16>) outs(%23 : tensor<144x10xf16>) permutation = [1, 0] 
    %24 = tensor.empty() : tensor<10xf32>
    %25 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%cst_2 : tensor<10xf16>) outs(%24 : tensor<10xf32>) {
    ^bb0(%in: f16, %out: f32):
      %36 = arith.extf %in : f16 to f32
      linalg.yield %36 : f32
    } -> tensor<10xf32>
    %26 = tensor.empty() : tensor<2x144xf32>
    %27 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel"]} ins(%collapsed : tensor<2x144xf16>) outs(%26 : tensor<2x144xf32>) {
    ^bb0(%in: f16, %out: f32):
      %36 = arith.extf %in : f16 to f32
      linalg.yield %36 : f32
    } -> tensor<2x144xf32>
    %28 = tensor.empty() : tensor<144x10xf32>
    %29 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel"]} ins(%transposed : tensor<144x10xf16>) outs(%28 : tensor<144x10xf32>) {
    ^bb0(%in: f16, %out: f32):
      %36 = arith.extf %in : f16 to f32
      linalg.yield %36 : f32
    } -> tensor<144x10xf32>
    %30 = tensor.empty() : tensor<2x10xf32>
    %31 = linalg.fill ins(%cst_0 : f32) outs(%30 : tensor<2x10xf32>) -> tensor<2x10xf32>
    %32 = linalg.matmul ins(%27, %29 : tensor<2x144xf32>, tensor<144x10xf32>) outs(%31 : tensor<2x10xf32>) -> tensor<2x10xf32>
    %33 = linalg.generic {indexing_maps = [#map3, #map4, #map3], iterator_types = ["parallel", "parallel"]} ins(%32, %25 : tensor<2x10xf32>, tensor<10xf32>) outs(%30 : tensor<2x10xf32>) {
    ^bb0(%in: f32, %in_17: f32, %out: f32):
      %36 = arith.addf %in, %in_17 : f32
      linalg.yield %36 : f32
    } -> tensor<2x10xf32>
    %34 = tensor.empty() : tensor<2x10xf16>
    %35 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel", "parallel"]} ins(%33 : tensor<2x10xf32>) outs(%34 : tensor<2x10xf16>) {
    ^bb0(%in: f32, %out: f16):
      %36 = arith.truncf %in : f32 to f16
      linalg.yield %36 : f16
    } -> tensor<2x10xf16>
    return %35 : tensor<2x10xf16>
  }
}

{-#
  dialect_resources: {
    builtin: {
      torch_tensor_10_torch.float16: "0x020000005F2C201DC9AB2E24EE29F1295A2BC5A8112A90AB",
      torch_tensor_10_144_torch.float16: "0x020000003A2A93AA0B2DBDA1E82CFA21C12A3CA831281B9042AC222CCFA911AB472CE5AC5E27562CCCA20CAD53AC399CC5A2682B432C99AAA3A531ACC024D12B4BA7AA19A19EA0AC332D9A24012DA3AC3CA6A0A5052767A523AA5E2C302C4E2D6A2A042B0CAB5F1EB0A6A19FF31E1F254EAAEFA2EDA87DA5DEAA92A974AB7DAB9F9D89AC16AD7C2BAEAB782BE81D3EA2202C2AAC1C291F2B412CFBAC0B1C6CA1EAAB492B83A3372BBEA9BBA8032874211D2A8D28452CDDABD224EC2BD5A8AAAA3F2D77ACBFAB83AC47252D25AEAC882A1E263A2738ADE0AC62AC60A8BDAC6729CBA135A8A22CA2218321FDA948A680AC8AAA4C2DF5AADA29552BF72A5E2C942CB929939C78A518AD9D29D6A4B022D1A4E42A6C19A42BF92B9A26F39EF0284AAA802B222C8F2149A04825B22C092567A991A43EAD9298DDACCF247521F72C5FA67A9CDE8CD6A793A768A881A8E6201B284124432C62A139266AACB12A6B2C1528DEAA599A73ACD9AC082CF628082CE22AC7A2F02812A957ACB1A24DAAF92C56ACFA2C37A3B923A52CF0A8E8A76A2868A56721B92A1C1C432BACA8562821201AACC3A02B2891AA872CFCA9D029D22032AA052CDCA4A0A222A64AAD4D2AD5A8652A1329C8299D27DE267FACCA9C6AA8082C20284018D5ACE7AC77AC762BAD2ABAAC97AC712C4D28B9AAEEA0942AA329BA9A70A82DA75FA69FAA0CAB8D2B15230027C0ABE923C02CD829779BE9A8232D8EA80DA6161C0DA6BA9A05A554AAAF12652835AD74273022DCAACE2BF82ACD2642A81425EF2853A297A887167FAC822B3120AEA8102098A993A2D5AAC1252C2998A6BD29912BCDACE6AACC1FB2A9112BAB2CFEA93B21791D7A2C45AC592797AB8DACBD2C422A45AD612AA8AB842CEF22D1A6F41FB0A3928A53AB432962ABDD1DBBABC8A9E520AB1FD7ACCB25DA26EEA8E420A5A99CAC31A30C2B3D1A8DAB272CBDA2B3AC0B275EACEB2A4C243B26B0ACA325D69F9FA40D26CDACA0ABDCAC84A7B628D8297B2535A8AF1A3128C5A813AD50A43FA8F22A27271C228928B7AC99A95DAC26A587AB5B9BE3A8942686AC97A9622B9B2B9B20E9A8ADAC712BA41644A38DA039A5BC29D8AA649DF12AB7A4AD2961258AACEC20159FE2AAFDA8742C462A032D032D1525C6A61929A7A9312CC62C622C1A2B1CA848A8B2A7C8AC082D98A97693EEA5872575ACA319752C75A711247A28492C20ADB0A8CFABB5AB37AAF326202C991D371F80A027AD4B2D3A2891ACF524562B872AC72CAC2C572C73A4C6256F2789AC17277EAA2D2D492BC92C872CD72C3CAD83AC8BAC3F2C9EA9372B38283F2D42A9DC2365AC54ACFEAC442AEEA5C21E472CA929A826CDA94D2A082DEDAC99A413AC58A5992406AD6EAB0D284E2C3FA8CB2930AC36A8012C7DA17C2869AAF326B8A46997E0276F255E2B079D8DA6F12BAA947DAC1FAB952A1E2909A9A42B2E29AC28791C1129DCA493AC84A54F245EA94B28E22C4428F22A18A0409B17A6A72CFCABA5284928E92C27A1A1A82D2D8AABB8138BAAA42B1A2BADA9109E9F92FAACE82C7128AE80822C5D29C928642869A74CACEA27909E6729B2AB0520F82B5D2381AB5A26472D6BA618A3422AE42ACC273A24F02BFE2CC0ACD32A082CF02939284E270B2C6221D12C7DA2B329362C191C0A2CC82AF227F5A7FEAB39284B2AC9ACF99552018FA4422A932C75A75428EE2BBA9EBC292E2D379EF9ACB7AC652CE9AAEA2C1C2424AC332D132C24A6D6A3F4A999A97C25DF9C29ABA0A423285F259124DAAAE0A8EA250A2BAA2312ACAD27B0AAFAAC922B4B2A1BA3A62A06A8C02635AD1BA933A47024F928E12251A92F2C3D2A01AAE61AF02C3BA747ADD52B6B289829BD21A8A2CEA4E32884A5EEA8C59A59263BAD1A1CE5285AAA0D2BC424E6295E28B415192966ACB42B5AA2E9117EA858AB68AA3529A3A5B32C58A448ADBFA95B9CA0A98FA9F0289828EB0C19AC5AAC159C06AD2125378C4423149F952AC9A99BAC66A6712877AC1E221F2CB42AD12845A7EF243399C62B9C29D925D424032740256DA23CABA3264F21432B2A2A56AC6CA15CAC7D2C922056ABA62C412BAAA46429F494369E85284D9F57A855261AA73B2AC22C44A9D525D1234A2963183A1A65256AAC572243ADFFA02C2A43A9C0A1602C97274111E11FF8A82D22462CC2273F2DED290AA46BA20D29B21A1B26EEAC68247F21F2AC5723F0273C98EDACA82C75AC532AF21AB9A594ABAF2C332C13AB11A217AB8EA97AA0CC2C3C9C3C2D47AD5EA40E22EEA84C194990752B72A1C0A2182AC5A7EC2A812C44AA462162A52C2C6CA10EA4ED2AA022112B06A8A8AC0B23732C072C9AA8B92CA1AAFE2C129D76A9AC245B2CC22A80A95025232822A5D620092DA9A5222C8AACF1A7F2243BA8FFAB0AA315A94F28202989ABDE295D2ADD2AD2AA3BACD4996927DB281AAC622C2A2DB59EC3227023E9AB13AD9A2A4D2C6798A3AC021BFCAA4E27E02C542D652CE6243D2D20A4A89954AB70282B285228AE2B9D2C0AAD0CA643AC0E2C5899BEAC87288AAA5396B029EF29A12A2C9628A0E29B42AD95A70F2C7529E1AC5225E62C3EAC46A0BCA9E994A7A8AC2C8A2922A49EACADA982A0BE2550A889AA3DA13EACC024CAAC42A378AC2EA86C132BA9FEAAD0206AA9AA1C8B2484A0A9AC14A653A04F264EAC6B2B3325E320FC1C05A3B8276E2B59A48F28372A60287D0E67272720BC2A4CA6F221FD2213AD6A2562AB4B2940A4AF252BACCE28E02A9E27422629AAC82CEC2506ADD496DA184D27EC232E2C82A007A3829B732AAEAC2B2C11A8D0292DABAEA7461AF6A0CAAAD0AC70AC072D4E29E8A6902AC6A1CF9C7BAA8FAA262B552D49AD5021C924D3A9BBA8F2ABCE251B2D9227E8A20825EFAA7EA9B1269F2C0E9946A6162052AD742A85AA2EA76BAC4926A2A8391E7FAA8029C1AB6FAC07ADA42C06297AAB43A5162C8A26D72C50A21FA0F32B0A9B8BACDAA4E72B6B2857A439ADD62BA2A47BA4D82CD029992637276916741E90A990274529C72967A9EE1C6F9D38AAA024EC297B1FDCA8472C9BA92828AA1176272028FCAC3525CC8349ACB22AF91F24A6979B872BF8A7CDA9A4A62FA58228F1A3ED283DAC4B21202C88A0492CAB261AAD22AA3E2C23A3152D30ADB8A9112CE92CDBACEB2640ADBBABCB284DA9709EF7A7CEACCDAC6628812A9EA3522CFAAB81A5A8ACE62C0824671962A9C9ACB32CC228CAA3DB1C01260CA9342D7A222E1CB12A32AB3B2A7FA82AAC38A638A8E02C5A2158ABF3AB59A948ADF09BE714F8AC102488A4F3A281ACE3293AA28B23FC1D5D25432922A2C0A5689C6DACAD2448A8162C192D462527A7D2A5082C36A42B298EABACA3E328872BBF9CE920FCA5F4A8162D83A87AA7CB2B612C54A7EAA7C8AB3B291FA466A87AAC60A6E12682AC15290DAC1F2D56ABDB2C37A32D2A769E4CA942A36928B029C32C511908280E2B66A8EAA6E32847A50F269F288AA205A6DC2C2D282DAD04AD00A368AA3F2CE02BEF2A622C032C672C1C1A9E2C1A2774294FA9A1287AAC3016F1A9FF1F5A208EA04E2DF1AC3EAD8D1D05AB14AB63AA4C2CC9AA63ACA72BDCAAC8A06EAA5026992C72AAC1AB79287AAA1828962A0A2C7E21E62CB3A5122A9EA6C4A96126CA290429F92ADE8E30289C2B4AAB23A49B2AC8A3802CF32879A82F2C28A8EE2A2F2C9C2A282CD81E89AC2B2C1A2034A893A242AAC82822ADF22810AD30A9482B87A26D2B3C2CB0A6DE140DAC7EA61C282EA65A2CB929D22A2D2CAC1DA29A36A4F72C552B11ACF925DCA5842C26AA27ACBB244DABA62CF62C74AB35A36FA1F3AC0AACF72CDA2B94A70F28A7A4A622B09D7F27BEA99B2C68A3422DECA99FA3AE2BE8ACD224E728D29B14AC16AB1E2931AD51AA1A2B77A52FAD7BA86A213AA81EA919AA842C6C2C4AAB032B182D30A824284DAD562CA1A99FAC98AA33ADBF2CD5AC87AC7626162AF8A82129A7A079ABCE286329E8ACA0ACF1A02CAC0EACAA226E1EB52758AAE1A829ADCB29A2ACF723F82B3128302A7C2C10123DA8BD1245ACB7AA86292A2BA52896AC4CAB",
      torch_tensor_4_torch.float16: "0x0200000063B436359032F434",
      torch_tensor_4_8_1_1_torch.float16: "0x020000009A2E193477336735BA2D25B41FB5043398349235B0B32B3508B0E82DD7335EB46EB5863342B57C318C3223345E20C8ADE72944AA55B5572DA4B2303450B16AAC",
      torch_tensor_8_torch.float16_4: "0x0200000000000000000000000000000000000000",
      torch_tensor_8_torch.float16_3: "0x02000000003C003C003C003C003C003C003C003C",
      torch_tensor_8_torch.float16_2: "0x02000000003C003C003C003C003C003C003C003C",
      torch_tensor_8_torch.float16_1: "0x0200000000000000000000000000000000000000",
      torch_tensor_8_3_3_3_torch.float16: "0x020000001EACD02FFDB021AE11B23EABE72CD43156318DAA8FAE7729163084313730149B16B174AF822F3EB183B0D7AF9EAABE2D4530BF30B82D98297CAA8CAF46AEF29D553162AC63A7579D8BADDBADFF2A65B0F5A1F2A976294CA674AE70AB1BAA3E2DA029A5ABD4306024B92EAFAC39B1F0B11BAC982FBF2F822BF82A23B044ABFA2560B19AB1ACB0A32B40A659A8AA2F1EB09EAFA3A9972FE92750B15C3027AFCE30822C752A1A31882C13B2E52CF9311DAD8330FC30CEA96C0C62A67231292D5D3083B1FFACA7B06429CFAC242B6A2E82AACD258AB0AEA5F8276530FA2C8D2A652ED130A124EF3182AF2C2C17118F30E0B1FA2D4CB15DABF2AB1FACFCAD05B164B106A908319BAA29B008AB14B158A10F3103B2A52E913071304EAFC325F12E47B1BB303BA36CB152AAA91D05AD00AD11A53C2C952D05B252A2182AF8302C2E31304F2BD0A4CFAE1EADF72B28A9AB31B9AF3030E32F1130D4301FAF1E2F19B29CAED2A73031F6A8F0B07FB1601B5B23FE29E6AA1C2C2A2578AA4F2E72B061AE172A0AABC49C6AAC062FCD314631642ACFAF4EAC9BADC1A824AE572FD8B14D207330E2B051A8C12E4EACD5AD8F2E44B02532",
      torch_tensor_8_torch.float16: "0x0200000086316920F32746AEBD29A7B06BAAEC30"
    }
  }
#-}
