"""The indexing maps of the named ops that reduce, written as for `einsum`, after the order of the loops.

`h` and `H` are a position in the output and in the window. The first operand's `h` is `h * stride + H * dilation`.
"""

from rewrite_core.algebra.index import Index
from rewrite_core.ir.attributes import AffineMap
from rewrite_core.ir.primitives import position

CONTRACTIONS = {
    "dot": "k: k,k->",
    "matvec": "mk: mk,k->m",
    "vecmat": "nk: k,kn->n",
    "matmul": "mnk: mk,kn->mn",
    "batch_matvec": "bmk: bmk,bk->bm",
    "batch_vecmat": "bnk: bk,bkn->bn",
    "batch_matmul": "bmnk: bmk,bkn->bmn",
    "batch_reduce_matmul": "bmnk: bmk,bkn->mn",
    "mmt4d": "mnkxyz: mkxz,nkyz->mnxy",
    "batch_mmt4d": "bmnkxyz: bmkxz,bnkyz->bmnxy",
    "conv_1d": "wW: w,W->w",
    "conv_2d": "hwHW: hw,HW->hw",
    "conv_3d": "dhwDHW: dhw,DHW->dhw",
    "conv_1d_nwc_wcf": "nwfWc: nwc,Wcf->nwf",
    "conv_1d_ncw_fcw": "nfwcW: ncw,fcW->nfw",
    "conv_2d_nhwc_hwcf": "nhwfHWc: nhwc,HWcf->nhwf",
    "conv_2d_nhwc_fhwc": "nhwfHWc: nhwc,fHWc->nhwf",
    "conv_2d_nchw_fchw": "nfhwcHW: nchw,fcHW->nfhw",
    "conv_2d_ngchw_fgchw": "ngfhwcHW: ngchw,fgcHW->ngfhw",
    "conv_2d_ngchw_gfchw": "ngfhwcHW: ngchw,gfcHW->ngfhw",
    "conv_2d_nhwgc_gfhwc": "nhwgfHWc: nhwgc,gfHWc->nhwgf",
    "conv_3d_ndhwc_dhwcf": "ndhwfDHWc: ndhwc,DHWcf->ndhwf",
    "conv_3d_ncdhw_fcdhw": "nfdhwcDHW: ncdhw,fcDHW->nfdhw",
    "depthwise_conv_1d_nwc_wc": "nwcW: nwc,Wc->nwc",
    "depthwise_conv_1d_ncw_cw": "nwcW: ncw,cW->ncw",
    "depthwise_conv_1d_nwc_wcm": "nwcmW: nwc,Wcm->nwcm",
    "depthwise_conv_2d_nhwc_hwc": "nhwcHW: nhwc,HWc->nhwc",
    "depthwise_conv_2d_nchw_chw": "nhwcHW: nchw,cHW->nchw",
    "depthwise_conv_2d_nhwc_hwcm": "nhwcmHW: nhwc,HWcm->nhwcm",
    "depthwise_conv_3d_ndhwc_dhwc": "ndhwDHWc: ndhwc,DHWc->ndhwc",
    "depthwise_conv_3d_ncdhw_cdhw": "ndhwDHWc: ncdhw,cDHW->ncdhw",
    "depthwise_conv_3d_ndhwc_dhwcm": "ndhwmDHWc: ndhwc,DHWcm->ndhwcm",
    # LLVM 22 has dropped these.
    "matmul_transpose_a": "mnk: km,kn->mn",
    "matmul_transpose_b": "mnk: mk,nk->mn",
    "batch_matmul_transpose_a": "bmnk: bkm,bkn->bmn",
    "batch_matmul_transpose_b": "bmnk: bmk,bnk->bmn",
}
# Each is a contraction with two more scalar inputs, the zero points of the first two.
QUANTIZED = {
    "quantized_matmul": "matmul",
    "quantized_batch_matmul": "batch_matmul",
    **{
        f"{name}_q": name
        for name in (
            "conv_2d_nhwc_hwcf", "conv_2d_nhwc_fhwc", "conv_2d_nchw_fchw", "conv_2d_nhwgc_gfhwc", "conv_2d_ngchw_gfchw",
            "conv_3d_ndhwc_dhwcf", "depthwise_conv_2d_nhwc_hwc", "depthwise_conv_2d_nhwc_hwcm",
        )
    },
}  # fmt: skip
# For each layout: its maps, and the ops that it has.
POOLINGS = {
    "nwc": ("nwcW: nwc,W->nwc", ("sum", "max", "min", "max_unsigned", "min_unsigned")),
    "ncw": ("ncwW: ncw,W->ncw", ("sum", "max")),
    "nhwc": ("nhwcHW: nhwc,HW->nhwc", ("sum", "max", "min", "max_unsigned", "min_unsigned")),
    "nchw": ("nchwHW: nchw,HW->nchw", ("sum", "max")),
    "ndhwc": ("ndhwcDHW: ndhwc,DHW->ndhwc", ("sum", "max", "min")),
}


def window_dims(row: str) -> list[str]:
    """In the order of the strides and the dilations."""
    return [letter for letter in "dhw" if letter.upper() in row]


def maps_of(row: str, strides: tuple[int, ...], dilations: tuple[int, ...]) -> tuple[AffineMap, ...]:
    loops, operands = row.split(": ")
    index: dict[str, Index] = dict(zip(loops, position(len(loops)), strict=True))
    steps = zip(window_dims(row), strides, dilations, strict=True)
    windowed = index | {dim: index[dim] * stride + index[dim.upper()] * dilation for dim, stride, dilation in steps}
    first, *others = operands.replace("->", ",").split(",")
    results = [tuple(windowed[dim] for dim in first), *(tuple(index[dim] for dim in other) for other in others)]
    return tuple(AffineMap(len(loops), 0, result) for result in results)
