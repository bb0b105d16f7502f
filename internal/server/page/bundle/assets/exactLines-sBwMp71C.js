import{D as e,y as t,z as n}from"./CodeEditor-Bo_k6NNc.js";var r=[n.lineSeparator.of(`
`),e(),t.clipboardInputFilter.of(e=>e.replaceAll(`\r
`,`
`))];export{r as t};