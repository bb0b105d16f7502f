import{D as e,y as t,z as n}from"./CodeEditor-kMQu7I8h.js";var r=[n.lineSeparator.of(`
`),e(),t.clipboardInputFilter.of(e=>e.replaceAll(`\r
`,`
`))];export{r as t};