// Sets a `Layout` (see layout.py). The page arrives as JSON, so none of its text is ever read as Typst markup.
#let data = json(bytes(sys.inputs.layout))
#let soft = luma(90)

#set document(title: data.title)
#set page(paper: "a4", margin: (x: 2.4cm, y: 2.4cm), numbering: "1")
#set text(size: 11pt, hyphenate: false)
#set par(leading: 0.6em, spacing: 0.95em)
#set list(spacing: 0.8em)
#set enum(spacing: 0.8em)
#show heading: set block(above: 1.4em, below: 0.8em)
#show link: set text(fill: rgb("#1a4f8b"))
#show footnote.entry: set text(size: 8.5pt)
// Typst has this font itself. Some that a machine might offer instead leave the boxes of tasks blank.
#show regex("[☐☒]"): set text(font: "DejaVu Sans Mono")

#let styled(span) = {
  let body = if span.code { raw(span.text) } else { text(span.text) }
  if span.bold { body = strong(body) }
  if span.italic { body = emph(body) }
  if span.struck { body = strike(body) }
  if span.raised { body = super(body) }
  if span.link != "" { link(span.link, body) }
  else if span.target > 0 { link(label("heading-" + str(span.target)), body) }
  else { body }
}

#let line-of(spans) = for span in spans {
  let name = label("note-" + str(span.footnote))
  if span.footnote == 0 {
    styled(span)
  } else if span.repeated {
    footnote(name)
  } else {
    [#footnote(h(0.3em) + data.footnotes.at(span.footnote - 1).map(styled).join())#name]
  }
}

#let flow(blocks) = for each in blocks {
  if each.kind == "paragraph" {
    let body = [#line-of(each.spans)]
    if each.heading > 0 [#heading(level: each.heading, body)#label("heading-" + str(each.bookmark))]
    else if each.leads { block(sticky: true, body) }
    else { par(body) }
  } else if each.kind == "code" {
    block(width: 100%, fill: luma(243), inset: 7pt, raw(each.text, block: true))
  } else if each.kind == "picture" {
    image(bytes(each.png), format: "png", width: 80%)
  } else if each.kind == "quote" {
    block(width: 100%, stroke: (left: 2pt + luma(190)), inset: (left: 10pt, y: 3pt), flow(each.blocks))
  } else if each.kind == "items" {
    let items = each.items.map(item => [#flow(item)])
    if each.start == none { list(tight: false, ..items) } else { enum(tight: false, start: each.start, ..items) }
  } else {
    let rows = each.rows.map(row => row.map(cell => [#line-of(cell)]))
    // A footnote in a header that repeats would repeat with it.
    let repeat = each.rows.first().flatten().all(span => span.footnote == 0)
    let header = table.header(repeat: repeat, ..rows.first())
    table(columns: rows.first().len(), stroke: 0.5pt + luma(170), inset: 6pt, header, ..rows.slice(1).flatten())
  }
}

#block(below: 0.9em, text(size: 20pt, weight: "bold", data.title))
#if data.subtitle != "" { block(below: 1.6em, text(size: 9.5pt, fill: soft, data.subtitle)) }
#flow(data.blocks)
